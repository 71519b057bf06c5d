package review

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"railyard/internal/rules/bead"
)

// Side is one of the two versions of a file that a diff compares.
type Side string

// The sides.
const (
	New Side = "new" // the file as the change leaves it
	Old Side = "old" // the file before the change, where removed lines are
)

// Place is a range of lines in a file. The first line of a file is 1, and EndLine is a part of the range.
type Place struct {
	Path    string `json:"path"`
	Side    Side   `json:"side"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
}

// String is the place as ParsePlace reads it.
func (p Place) String() string {
	name := p.Path
	if strings.ContainsFunc(name, unicode.IsControl) {
		name = strconv.Quote(name)
	}
	if p.EndLine > p.Line {
		return fmt.Sprintf("%s:%d-%d", name, p.Line, p.EndLine)
	}
	return fmt.Sprintf("%s:%d", name, p.Line)
}

// ParsePlace reads PATH:LINE or PATH:LINE-LINE. The path may have colons of its own.
func ParsePlace(typed string) (Place, error) {
	colon := strings.LastIndexByte(typed, ':')
	first, last, isRange := strings.Cut(typed[colon+1:], "-")
	if !isRange {
		last = first
	}
	line, badLine := strconv.Atoi(first)
	end, badEnd := strconv.Atoi(last)
	if colon < 0 || badLine != nil || badEnd != nil || end < 1 {
		return Place{}, bead.Invalidf("%q names no lines; write PATH:LINE or PATH:LINE-LINE, such as api/login.go:12-15", typed)
	}
	return Place{Path: typed[:colon], Line: line, EndLine: end}.Normal()
}

// maxPath is the most bytes that a path may have.
const maxPath = 4096

// Normal fills in the side and the last line if they are left out, tidies the path, and refuses a place that cannot exist.
func (p Place) Normal() (Place, error) {
	side, err := bead.Parse("side", string(cmp.Or(p.Side, New)), []Side{New, Old})
	p.Path, p.Side, p.EndLine = path.Clean(p.Path), side, cmp.Or(p.EndLine, p.Line)
	switch {
	case err != nil:
		return p, err
	case len(p.Path) > maxPath || !utf8.ValidString(p.Path) || strings.ContainsRune(p.Path, 0):
		return p, bead.Invalidf("a comment's path must be valid UTF-8 of at most %d bytes", maxPath)
	case p.Path == "." || path.IsAbs(p.Path) || strings.HasPrefix(p.Path+"/", "../"):
		return p, bead.Invalidf("%q is not a file's path from the root of the repository", p.Path)
	case p.Line < 1:
		return p, bead.Invalid("lines are counted from 1")
	case p.EndLine < p.Line:
		return p, bead.Invalidf("the range %d-%d ends before it starts", p.Line, p.EndLine)
	}
	return p, nil
}

// maxCode bounds the code that is quoted with one comment, since a minified file is a single line.
const maxCode = 16 << 10

// Excerpt returns the lines of a file that a place names, without their line ends' carriage returns.
func (p Place) Excerpt(file []byte) (string, error) {
	if bytes.IndexByte(file, 0) >= 0 {
		return "", bead.Invalidf("%s is binary, so it has no lines to comment on", p.Path)
	}
	var code []string
	count := 0
	for line := range bytes.Lines(file) {
		count++
		if count >= p.Line && count <= p.EndLine {
			code = append(code, strings.TrimRight(string(line), "\r\n"))
		}
	}
	if count < p.EndLine {
		return "", bead.Invalidf("%s has no line %d; its last is %d", p.Path, p.EndLine, count)
	}
	text := strings.Join(code, "\n")
	if len(text) > maxCode {
		text = text[:maxCode] + "\n[cut short]"
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}

// Hunk says that Removed lines of a file, from line From on, became Added lines. Where none was removed, From is the
// line before which the others were added.
type Hunk struct{ From, Removed, Added int }

// Follow returns where lines are after these edits to their file, which come in order. If the edits touched the lines,
// changed is set, and the place is that of whatever replaced them.
func (p Place) Follow(edits []Hunk) (now Place, changed bool) {
	now = p
	shift := 0
	for _, h := range edits {
		after, growth := h.From+h.Removed, h.Added-h.Removed
		if h.From > p.EndLine {
			break
		}
		switch {
		case after <= p.Line:
			now.Line += growth
		case h.From <= p.Line:
			now.Line = h.From + shift
		}
		if after > p.EndLine {
			now.EndLine = h.From + shift + h.Added - 1
		} else {
			now.EndLine += growth
		}
		changed = changed || after > p.Line
		shift += growth
	}
	// Lines that are gone leave their comment on the line before them.
	now.EndLine = max(now.EndLine, 1)
	now.Line = min(now.Line, now.EndLine)
	return now, changed
}
