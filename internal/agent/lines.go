package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// A line of JSON is shortened as it arrives, in ways that keep it valid, since
// the fields that matter often follow the huge one.
const (
	maxString   = 1 << 20 // each string is cut here
	crowdedLine = 3 << 20 // from here strings are short, and arrays lose their ends
	shortString = 1 << 10
	maxLine     = 4 << 20 // any line is cut here
)

// line is one line of an agent's output.
type line struct {
	text   string
	stderr bool
}

// parse reads a JSON object on stdout into v. A field of an unexpected type is
// left out, so that one change in a CLI's format does not lose the whole line.
func (l line) parse(v any) bool {
	if l.stderr || !strings.HasPrefix(strings.TrimSpace(l.text), "{") {
		return false
	}
	err := json.Unmarshal([]byte(l.text), v)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// lineWriter splits a stream into lines, in bounded memory.
type lineWriter struct {
	onWrite func()
	onLine  func(string)
	current shortener
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.onWrite()
	for piece := range bytes.Lines(p) {
		text, whole := bytes.CutSuffix(piece, []byte("\n"))
		w.current.add(text)
		if whole {
			w.endLine()
		}
	}
	return len(p), nil
}

// flush delivers a last line that has no newline.
func (w *lineWriter) flush() {
	if len(w.current.kept) > 0 {
		w.endLine()
	}
}

func (w *lineWriter) endLine() {
	text := string(bytes.TrimSuffix(w.current.kept, []byte("\r")))
	w.current = shortener{}
	w.onLine(text)
}

// shortener collects one line.
type shortener struct {
	kept   []byte
	open   []byte // the brackets that enclose this point
	inText bool
	length int // of the current string
	escape int // bytes left of an escape sequence; -1 right after its backslash
	// cutText and cutDepth say what is being dropped: the rest of the current
	// string, and the rest of the array at that depth.
	cutText  bool
	cutDepth int
}

func (s *shortener) add(text []byte) {
	for _, c := range text {
		if len(s.kept) >= maxLine || len(s.open) >= maxLine {
			return
		}
		if s.keeps(c) {
			s.kept = append(s.kept, c)
		}
	}
}

func (s *shortener) keeps(c byte) bool {
	switch {
	case s.inText:
		return s.keepsInText(c) && s.cutDepth == 0
	case c == '"' && len(s.open) > 0:
		s.inText, s.length, s.cutText = true, 0, false
	case c == '{' || c == '[':
		s.open = append(s.open, c)
	case (c == '}' || c == ']') && len(s.open) > 0:
		if len(s.open) == s.cutDepth {
			s.cutDepth = 0
		}
		s.open = s.open[:len(s.open)-1]
	case c == ',' && s.cutDepth == 0 && len(s.kept) > crowdedLine && bytes.HasSuffix(s.open, []byte("[")):
		s.cutDepth = len(s.open)
	}
	return s.cutDepth == 0
}

// keepsInText never starts a cut inside an escape sequence.
func (s *shortener) keepsInText(c byte) bool {
	s.length++
	switch {
	case s.escape == -1 && c == 'u':
		s.escape = 4
	case s.escape != 0:
		s.escape = max(0, s.escape-1)
	case c == '"':
		s.inText = false
		return true
	default:
		s.cutText = s.length > maxString || (s.length > shortString && len(s.kept) > crowdedLine)
		if c == '\\' {
			s.escape = -1
		}
	}
	return !s.cutText
}
