package review

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPlaceIsReadAsTyped(t *testing.T) {
	for typed, want := range map[string]Place{
		"a.go:3":            {"a.go", New, 3, 3},
		"./api//a.go:3-5":   {"api/a.go", New, 3, 5},
		"plan b/12:30.md:7": {"plan b/12:30.md", New, 7, 7},
	} {
		place, err := ParsePlace(typed)
		require.NoError(t, err)
		require.Equal(t, want, place)
	}
	for typed, want := range map[string]string{
		"a.go": "names no lines", "12": "names no lines", "a.go:x": "names no lines", "a.go:3-": "names no lines", "a.go:0": "names no lines",
		"a.go:0-2": "counted from 1", "a.go:5-3": "ends before it starts", ":3": "not a file's path", "../a.go:3": "not a file's path",
		"/a.go:3": "not a file's path", "\xff:3": "valid UTF-8",
	} {
		_, err := ParsePlace(typed)
		require.ErrorContains(t, err, want, typed)
	}
	_, err := Place{Path: "a", Side: "left", Line: 1}.Normal()
	require.ErrorContains(t, err, "left")
	require.Equal(t, `"a\nb":1-2`, Place{"a\nb", New, 1, 2}.String())
}

func TestAnExcerptIsTheNamedLines(t *testing.T) {
	code, err := Place{"a", New, 2, 3}.Excerpt([]byte("one\r\ntwo\r\nthr\xffee"))
	require.NoError(t, err)
	require.Equal(t, "two\nthr\uFFFDee", code)

	code, err = Place{"a", New, 1, 1}.Excerpt([]byte(strings.Repeat("x", 2*maxCode)))
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("x", maxCode)+"\n[cut short]", code)

	_, err = Place{"a", New, 1, 3}.Excerpt([]byte("one\ntwo\n"))
	require.EqualError(t, err, "a has no line 3; its last is 2")
	_, err = Place{"a", New, 1, 1}.Excerpt([]byte("\x00"))
	require.ErrorContains(t, err, "binary")
}

func TestLinesAreFollowedThroughEdits(t *testing.T) {
	for name, c := range map[string]struct {
		edits     []Hunk
		line, end int
		changed   bool
	}{
		"added above":        {[]Hunk{{1, 0, 2}}, 12, 14, false},
		"added just above":   {[]Hunk{{10, 0, 1}}, 11, 13, false},
		"added just below":   {[]Hunk{{13, 0, 4}}, 10, 12, false},
		"removed above":      {[]Hunk{{7, 3, 0}}, 7, 9, false},
		"added inside":       {[]Hunk{{11, 0, 2}}, 10, 14, true},
		"replaced":           {[]Hunk{{1, 0, 1}, {10, 3, 1}}, 11, 11, true},
		"start replaced":     {[]Hunk{{8, 3, 1}}, 8, 10, true},
		"end replaced":       {[]Hunk{{12, 4, 2}}, 10, 13, true},
		"removed":            {[]Hunk{{9, 5, 0}}, 8, 8, true},
		"everything removed": {[]Hunk{{1, 20, 0}}, 1, 1, true},
	} {
		now, changed := Place{"a", New, 10, 12}.Follow(c.edits)
		require.Equal(t, []any{c.line, c.end, c.changed}, []any{now.Line, now.EndLine, changed}, name)
	}
}

func TestABriefGivesEachCommentWithItsCode(t *testing.T) {
	brief := Brief([]Comment{
		{Place: Place{"b.md", Old, 1, 1}, Commit: "0123456789", Code: "```go", Text: "Keep this\n"},
		{Place: Place{"a.go", New, 4, 5}, Commit: "0123456789", Code: "x\ny", Text: "Swap these"},
	})
	require.Contains(t, brief, "left 2 line comments")
	require.Contains(t, brief, "Comment 1, on a.go:4-5, in commit 01234567:\n\n```\nx\ny\n```\n\nSwap these\n")
	require.Contains(t, brief, "Comment 2, on b.md:1, as it was before commit 01234567:\n\n``````\n```go\n``````\n\nKeep this\n")
	require.Equal(t, "1 line comment", Count(1))
}

func TestACommentMustSaySomethingThatFits(t *testing.T) {
	require.NoError(t, CheckText("Why?"))
	require.ErrorContains(t, CheckText(" \n"), "empty")
	require.ErrorContains(t, CheckText(strings.Repeat("x", MaxText+1)), "the limit is 65536")
}
