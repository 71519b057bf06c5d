package backlog

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
)

const example = `beads:
  - {key: 1, title: User model, track: backend, priority: P0, type: Feature, status: blocked, reason: why}
  - title: Login page
    description: |
      First line.
        Second: "line"
    acceptance: It works
    design-notes: Plain
    priority: 1.0
    parent: be-a1b2c
    blocked_by: 1
    relates_to: [x, ""]
    draft: true
`

func read(text string) ([]bead.Spec, error) { return Read("f", strings.NewReader(text)) }

func TestReadKeepsOrderAndLines(t *testing.T) {
	got, err := read(example)
	require.NoError(t, err)
	require.Equal(t, []bead.Spec{
		{Key: "1", Title: "User model", Track: "backend", Priority: new(0), Type: "feature", Status: "blocked", Reason: "why", Where: "f:2"},
		{
			Title: "Login page", Description: "First line.\n  Second: \"line\"\n", Acceptance: "It works", DesignNotes: "Plain",
			Priority: new(1), Parent: "be-a1b2c", BlockedBy: []string{"1"}, RelatesTo: []string{"x"}, Status: bead.Draft, Where: "f:3",
		},
	}, got)
}

func TestFaultsNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "^f: there are no beads",
		"- title: a\n- track: b": "^f:2: this bead has no title",
		"- {title: a, key: k}\n- {title: b, key: k}": `^f:2: key "k" already names the bead on line 1`,
		"- title: a\n  type: chore-ish":              "^f:2: .*type",
		"- title: a\n  status: nope":                 "^f:2: .*status",
		"- title: a\n  priority: 9":                  `^f:2: priority: "9"`,
		"- title: a\n  draft: true\n  status: done":  "^f:2: a draft cannot have status done",
		"- titel: a":                            `did you mean "title"`,
		"- id: a":                               "use `key`",
		"- name: a":                             "use `title`",
		"- body: a":                             "use `description`",
		"- depends_on: a":                       "use `blocked_by`",
		"- blocks: a":                           "on the other bead",
		strings.Repeat("- title: a\n", 100_001): "^f:100001: .* limit of 100000",
		"[" + strings.Repeat("{},", 100_000) + "{}]": "^f:1: .* limit of 100000",
	} {
		_, err := read(text)
		require.ErrorAs(t, err, new(*yamlfile.Error), want)
		require.Regexp(t, want, err.Error())
	}
}

func many(n int) []bead.Spec {
	specs := make([]bead.Spec, n)
	for i := range specs {
		specs[i] = bead.Spec{Key: fmt.Sprint("k", i), Title: "A title", Track: "api", Description: "Some\ntext", BlockedBy: []string{"k0"}}
	}
	return specs
}

func requireRoundTrip(t *testing.T, specs []bead.Spec) {
	t.Helper()
	for _, asJSON := range []bool{false, true} {
		var out bytes.Buffer
		require.NoError(t, Write(&out, specs, asJSON))
		got, err := Read("f", &out)
		require.NoError(t, err)
		require.Len(t, got, len(specs))
		for i := range got {
			got[i].Where = specs[i].Where
		}
		require.Equal(t, specs, got)
	}
}

func TestReadTakesBackWhatWriteWrote(t *testing.T) {
	requireRoundTrip(t, many(0))
	long := many(250)
	long[99].Description = "kept at the end of a chunk\n\n\n"
	requireRoundTrip(t, long)
}

func TestWriteReportsAFailedWriter(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	require.ErrorIs(t, Write(w, many(1), false), io.ErrClosedPipe)
}

func FuzzRead(f *testing.F) {
	f.Add(example)
	f.Add(`[{"title": " a\n", "description": "\tb\r\n\ud83d\ude00", "reason": "null"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		specs, err := read(text)
		if err != nil {
			require.ErrorAs(t, err, new(*yamlfile.Error))
			return
		}
		requireRoundTrip(t, specs)
	})
}

func BenchmarkRead10000(b *testing.B) {
	for name, asJSON := range map[string]bool{"yaml": false, "json": true} {
		var out strings.Builder
		require.NoError(b, Write(&out, many(10_000), asJSON))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := read(out.String())
				require.NoError(b, err)
			}
		})
	}
}
