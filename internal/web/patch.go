package web

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"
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

	inHunk bool
	next   int // the number of the new file's next line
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
	return parsePatch(c.Patch), err
}

// parsePatch reads the output of git diff.
func parsePatch(patch string) (files []*patchFile) {
	room := patchLines
	for text := range strings.Lines(patch) {
		text = visible(text)
		if paths, starts := strings.CutPrefix(text, "diff --git "); starts {
			files = append(files, &patchFile{Name: newPath(paths)})
			continue
		}
		if len(files) == 0 {
			continue
		}
		f := files[len(files)-1]
		switch line := f.read(text); {
		case line.Kind == "":
		case room > 0:
			f.Lines, room = append(f.Lines, line), room-1
		default:
			f.More++
		}
	}
	return files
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

// newPath takes the second of `a/old b/new`, either of which may be quoted.
func newPath(paths string) string {
	if i := strings.LastIndex(paths, ` "b/`); i >= 0 {
		return unquoted(`"` + paths[i+len(` "b/`):])
	}
	_, path, _ := strings.Cut(paths, " b/")
	return path
}

func unquoted(quoted string) (path string) {
	if _, err := fmt.Sscanf(quoted, "%q", &path); err != nil {
		return quoted
	}
	return visible(path)
}

// read counts a line. One that tells a reader nothing has no kind.
func (f *patchFile) read(text string) patchLine {
	mark := text[:min(len(text), 1)]
	switch {
	case mark == "@":
		_, start, _ := strings.Cut(text, " +")
		_, _ = fmt.Sscanf(start, "%d", &f.next)
		f.inHunk = true
	case mark == "#", !f.inHunk && (mark == "-" || mark == "+" || strings.HasPrefix(text, "index ")):
		return patchLine{}
	case mark == "-":
		f.Removed++
		return patchLine{removedLine, 0, text}
	case mark == "+":
		f.Added, f.next = f.Added+1, f.next+1
		return patchLine{addedLine, f.next - 1, text}
	case mark == " ":
		f.next++
		return patchLine{keptLine, f.next - 1, text}
	}
	return patchLine{noteLine, 0, text}
}
