package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// A page holds this much of a patch. Every file is listed and counted all the same.
const (
	patchLines     = 5000
	patchLineBytes = 2000
)

// patchFile is what a patch does to one file.
type patchFile struct {
	Name           string
	Added, Removed int
	Lines          []patchLine
	More           int // lines left out

}

type patchLine struct {
	Kind   lineKind
	Number int // in the new file; 0 for a line that is not in it
	Text   string
}

type lineKind string

const (
	keptLine    lineKind = "kept"
	addedLine   lineKind = "added"
	removedLine lineKind = "removed"
	noteLine    lineKind = "hunk"
)

func (s *server) diffView(r *http.Request) ([]*patchFile, error) {
	c, err := s.diff(r)
	if err != nil {
		return nil, err
	}
	return parsePatch(c.Patch)
}

// parsePatch reads the output of git diff.
func parsePatch(patch string) (files []*patchFile, err error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(patch))
	room := patchLines
	for _, file := range parsed {
		f, lines := &patchFile{Name: visible(cmp.Or(file.NewName, file.OldName))}, headerLines(file)
		for _, hunk := range file.TextFragments {
			f.Added, f.Removed = f.Added+int(hunk.LinesAdded), f.Removed+int(hunk.LinesDeleted)
			lines = append(lines, hunkLines(hunk)...)
		}
		shown := min(len(lines), room)
		f.Lines, f.More = lines[:shown], len(lines)-shown
		files, room = append(files, f), room-shown
	}
	return files, err
}

// headerLines says what happens to a file apart from its lines.
func headerLines(f *gitdiff.File) (lines []patchLine) {
	note := func(format string, args ...any) {
		lines = append(lines, patchLine{Kind: noteLine, Text: visible(fmt.Sprintf(format, args...))})
	}
	switch {
	case f.IsNew:
		note("new file mode %o", f.NewMode)
	case f.IsDelete:
		note("deleted file mode %o", f.OldMode)
	case f.NewMode != 0 && f.NewMode != f.OldMode:
		note("old mode %o, new mode %o", f.OldMode, f.NewMode)
	}
	if f.IsRename {
		note("rename from %s", f.OldName)
	}
	if f.IsBinary {
		note("Binary files differ")
	}
	return lines
}

func hunkLines(hunk *gitdiff.TextFragment) []patchLine {
	lines, number := []patchLine{{Kind: noteLine, Text: visible(strings.TrimSpace(hunk.Header()))}}, int(hunk.NewPosition)
	kinds := map[gitdiff.LineOp]lineKind{gitdiff.OpContext: keptLine, gitdiff.OpAdd: addedLine, gitdiff.OpDelete: removedLine}
	for _, l := range hunk.Lines {
		line := patchLine{Kind: kinds[l.Op], Text: visible(l.String())}
		if l.New() {
			line.Number, number = number, number+1
		}
		lines = append(lines, line)
		if l.NoEOL() {
			lines = append(lines, patchLine{Kind: noteLine, Text: `\ No newline at end of file`})
		}
	}
	return lines
}

// visible spells out controls, where other pages drop them: a person approves this text, so nothing in it may hide.
func visible(line string) string {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	var out strings.Builder
	for i, r := range line {
		switch {
		case i >= patchLineBytes:
			return fmt.Sprintf("%s… (%d more bytes)", out.String(), len(line)-i)
		case r != '\t' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
