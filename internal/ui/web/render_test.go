package web

import (
	"html/template"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

func TestMarkdownIsInert(t *testing.T) {
	for text, want := range map[string]string{
		"**a** <b onclick=x>b</b>":             "<p><strong>a</strong> &lt;b onclick=x&gt;b&lt;/b&gt;</p>",
		"<script>\nx()\n</script>":             "<pre><code>&lt;script&gt;\nx()\n&lt;/script&gt;</code></pre>",
		"[a](javascript:x) [b](/api/pause)":    "<p>a b</p>",
		"![a cat](https://example.invalid/c)":  "<p>a cat</p>",
		"[a](https://example.invalid)":         `<p><a href="https://example.invalid" rel="noreferrer">a</a></p>`,
		"\x1b[31mred\u202e":                    "<p>red</p>",
		"```go\nreturn \"<\"\n```":             `<pre><code><span class="tok-keyword">return</span> <span class="tok-string">&#34;&lt;&#34;</span>` + "\n</code></pre>",
		"```\" onclick=\"x\nplain\n```":        "<pre><code>plain\n</code></pre>",
		strings.Repeat("[", maxMarkdown) + "<": "<pre><code>" + strings.Repeat("[", maxMarkdown) + "&lt;</code></pre>",
	} {
		require.Equal(t, want, strings.TrimSpace(string(markdown(text))))
	}
	require.Equal(t, template.HTML("Run <code>ry &lt;x&gt;</code> or `this"), sentence("run `ry <x>` or `this"))
	require.Equal(t, template.HTML("be-a1b2c is done"), sentence("be-a1b2c is done"))
}

func TestCodeIsHighlightedByLanguageOrFileName(t *testing.T) {
	for name, want := range map[string]string{"Go": "Go", "/src/app.ts": "TypeScript", "ci.YML": "YAML", "sub/Makefile": "Makefile"} {
		require.Equal(t, want, lexerFor(name).Config().Name)
	}
	require.Nil(t, lexerFor("notes.unheard-of"))
}

func TestToolCallsAndLongLinesAreFolded(t *testing.T) {
	for _, c := range []struct {
		kind              store.LogKind
		text, label, rest string
		failed            bool
	}{
		{"tool_call", "→ Bash go test", "Bash", "go test", false},
		{"tool_result", "  ✗ exit 1", "✗", "exit 1", true},
		{"output", "plain", "", "plain", false},
		{"output", strings.Repeat("x", 5000), "Long text", strings.Repeat("x", 199) + "…", false},
	} {
		e := entryOf(store.AgentLog{Kind: c.kind, Text: c.text})
		require.Equal(t, []any{c.label, c.rest, c.failed}, []any{e.Label, e.Text, e.Failed})
	}
}

func TestTheGraphPutsABeadRightOfAllItsBlockers(t *testing.T) {
	g := layOut([]*bead.Bead{{ID: "d", BlockedBy: []string{"a", "c"}}, {ID: "c", BlockedBy: []string{"a"}}, {ID: "b", BlockedBy: []string{"a"}}, {ID: "a"}, {ID: "alone"}})
	d, c, b, a := g.Nodes[0], g.Nodes[1], g.Nodes[2], g.Nodes[3]
	require.True(t, a.X < c.X && c.X == b.X && c.X < d.X && d.X+graphMeasures.BoxWidth == g.Width)
	require.GreaterOrEqual(t, max(b.Y-c.Y, c.Y-b.Y), graphMeasures.BoxHeight)
	require.Len(t, g.Edges, 5, "the arrow that skips a column has two stretches")
	require.True(t, g.Unlinked)
}

func TestFiguresAreBrief(t *testing.T) {
	c := spendChart([]ops.Day{{Date: "2026-03-01", CostUSD: 4}, {Date: "2026-03-02"}, {Date: "2026-03-03", CostUSD: 2}})
	require.Equal(t, []any{100.0, true, 51.0}, []any{c.Bars[0].Height, c.Bars[1].Empty, c.Bars[2].Height})
	for want, got := range map[string]string{
		"$6.00": c.Total, "$4.00": c.Peak, "$2.00": c.Today, "Mar 1": c.First, "–": cost(nil), "$0.00": cost(new(0.0)),
		"$0.004": dollars(0.004), "$0.01": dollars(0.0096), "<$0.001": dollars(0.0002), "unknown": spent(nil, 1), "$1.50 + unknown": spent(new(1.5), 2),
		"999": count(999), "1.5M": count(1_500_000), "2.0 GB": byteSize(2e9), "1h 30m": span(90 * time.Minute),
		"3d ago": relative(time.Now().Add(-80 * time.Hour)), "in 4d": relative(time.Now().Add(100 * time.Hour)), "5m": span(5 * time.Minute),
	} {
		require.Equal(t, want, got)
	}
}

func TestABeadThatWaitsForItsPullRequestLinksToItAndOffersNoApproval(t *testing.T) {
	const address = "https://github.example.invalid/acme/app/pull/1"
	page := parsePages()["bead"]
	for gate, pull := range map[bead.Gate]bool{bead.GatePull: true, bead.GateMerge: false} {
		var html strings.Builder
		b := &bead.Bead{Status: bead.Review, Gate: gate, PullRequest: address}
		require.NoError(t, page.ExecuteTemplate(&html, "why", beadView{Detail: ops.Detail{Bead: b}}))
		require.Equal(t, pull, strings.Contains(html.String(), `href="`+address+`"`), gate)
		require.Equal(t, !pull, strings.Contains(html.String(), "/approve"), gate)
	}
}
