package guard

import (
	"slices"
	"strings"
	"unicode"
)

// source is a file of code in two views, which have the same offsets. It need not compile.
type source struct {
	text string // with blanks in place of comments
	code string // with blanks inside string literals too, so that every bracket and keyword in it is a real one
	// partner maps the offset of each bracket to that of the bracket which closes or opens it.
	partner map[int]int
}

// readSource takes the pattern that matches a language's comments and literals.
func readSource(content string, inert pattern) source {
	text, code := []byte(content), []byte(content)
	for _, m := range inert.all(content) {
		isComment := content[m[0]] == '/' || content[m[0]] == '#'
		for i := m[0]; i < m[1]; i++ {
			switch {
			case isComment && content[i] != '\n':
				text[i], code[i] = ' ', ' '
			case !isComment && i == m[1]-1:
				code[i] = '"'
			case !isComment && i > m[0]:
				code[i] = ' '
			}
		}
	}
	s := source{text: string(text), code: string(code), partner: map[int]int{}}
	var open []int
	for i, c := range code {
		switch {
		case opens(c):
			open = append(open, i)
		case closes(c) && len(open) > 0:
			last := open[len(open)-1]
			s.partner[last], s.partner[i], open = i, last, open[:len(open)-1]
		}
	}
	return s
}

func opens(c byte) bool  { return c == '(' || c == '[' || c == '{' }
func closes(c byte) bool { return c == ')' || c == ']' || c == '}' }

// next returns the offset after the byte at i, or after the whole bracketed group that starts there.
func (s source) next(i int) int { return min(max(s.partner[i], i)+1, len(s.code)) }

// forward returns the offset of the first of the stops from i on, or of the bracket that closes the group around i.
// It does not look inside other groups.
func (s source) forward(i int, stops string) int {
	for i < len(s.code) && strings.IndexByte(stops, s.code[i]) < 0 && !closes(s.code[i]) {
		i = s.next(i)
	}
	return i
}

// backward is forward in the other direction. It returns the offset after the stop.
func (s source) backward(i int, stops string) int {
	for i > 0 && strings.IndexByte(stops, s.code[i-1]) < 0 && !opens(s.code[i-1]) {
		i--
		if start, paired := s.partner[i]; paired {
			i = start
		}
	}
	return i
}

// statementEnd follows a chain of calls over the lines that start with a dot.
func (s source) statementEnd(i int) int {
	for {
		i = s.forward(i, ";\n")
		rest := strings.TrimLeftFunc(s.code[i:], unicode.IsSpace)
		if !strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ".expect(") {
			return i
		}
		i = len(s.code) - len(rest)
	}
}

// conditional matches a line that starts an `if`.
var conditional = lazy(`^\s*if\b`)

// conditionsAround counts the `if`s after from that lead to an offset, going by the indentation.
func (s source) conditionsAround(at, from int) (count int) {
	depth := len(s.code)
	for _, line := range slices.Backward(strings.Split(s.code[min(from, at):at]+"?", "\n")) {
		if indent := strings.IndexFunc(line, func(r rune) bool { return !unicode.IsSpace(r) }); indent >= 0 && indent < depth {
			depth = indent
			count += len(conditional.all(line))
		}
	}
	return count
}

// items splits the group that starts at open at its own commas.
func (s source) items(open int) (items []string) {
	for i := open + 1; i < s.partner[open]; {
		end := s.forward(i, ",")
		if item := strings.TrimSpace(s.text[i:end]); item != "" {
			items = append(items, item)
		}
		i = end + 1
	}
	return items
}

// span is a range of offsets.
type span struct{ from, to int }

func (s span) holds(i int) bool { return s.from <= i && i < s.to }

// words is the set of the names and numbers in a text.
type words map[string]bool

func wordsOf(text string) words {
	set := words{}
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		set[word] = true
	}
	return set
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// shareIn is the part of w that other has too, from 0 to 1.
func (w words) shareIn(other words) float64 {
	shared := 0
	for word := range w {
		if other[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(w), 1))
}

// likeness is 1 for equal sets, and 0 for sets with nothing in common.
func (w words) likeness(other words) float64 { return (w.shareIn(other) + other.shareIn(w)) / 2 }

// compact drops what a formatter may change: spaces, commas, semicolons and the kind of quotes.
func compact(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(",;'\"`", r) {
			return -1
		}
		return r
	}, text)
}
