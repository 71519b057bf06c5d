package backlog

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"railyard/internal/rules/bead"
)

// mark is what makes a line of Markdown a heading or a list item.
type mark struct {
	raw    string
	indent int
	level  int // of a heading
	bullet bool
	box    bead.Status // what its checkbox says, if it has one
	odd    string      // what is in a checkbox that says Draft, because its meaning is not known
	number string      // of an item in a numbered list
	title  string
}

// line is a line of Markdown, without any comment.
type line struct {
	mark
	place  int // counts from 1
	text   string
	inCode bool
	// startsCriteria is set on a label such as "Acceptance criteria" that has checkboxes under it, and inCriteria on the lines under it.
	startsCriteria, inCriteria bool
}

// scan classifies the lines of a document.
func scan(all []string) (lines []line) {
	var fence string
	var inComment bool
	for i := frontMatter(all); i < len(all); i++ {
		l := line{place: i + 1, text: all[i], inCode: fence != ""}
		if !l.inCode {
			l.text, inComment = uncomment(l.text, inComment)
			if l.text != all[i] && strings.TrimSpace(l.text) == "" {
				continue
			}
		}
		var rest string
		l.raw = l.text
		l.indent, rest = cutIndent(l.text)
		switch {
		case l.inCode:
			if strings.HasPrefix(rest, fence) && strings.Trim(rest, fence[:1]) == "" {
				fence = ""
			}
		case opensFence(rest) != "":
			fence = opensFence(rest)
		case isRule(rest):
			if n := len(lines); n > 0 && l.indent == 0 && (n == 1 || lines[n-2].ends()) {
				lines[n-1].underline(rest)
			}
			l.text, l.raw = "", ""
		default:
			l.read(rest)
		}
		lines = append(lines, l)
	}
	markCriteria(lines)
	return lines
}

// frontMatter counts the lines of a leading block of YAML.
func frontMatter(lines []string) int {
	for i := 1; i < len(lines) && strings.TrimSpace(lines[0]) == "---" && strings.Contains(lines[1], ":"); i++ {
		if strings.TrimSpace(lines[i]) == "---" {
			return i + 1
		}
	}
	return 0
}

// uncomment removes HTML comments. As in CommonMark, only one that starts its line may run on to later lines.
func uncomment(text string, inside bool) (_ string, stillInside bool) {
	if inside || strings.HasPrefix(strings.TrimSpace(text), "<!--") {
		_, rest, closed := strings.Cut(text, "-->")
		return rest, !closed
	}
	if before, rest, opened := strings.Cut(text, "<!--"); opened && !strings.Contains(before, "`") {
		if _, after, closed := strings.Cut(rest, "-->"); closed {
			return before + after, false
		}
	}
	return text, false
}

// cutIndent measures the white space that a line starts with, and trims both its ends.
func cutIndent(text string) (indent int, rest string) {
	rest = strings.TrimLeftFunc(text, unicode.IsSpace)
	for _, r := range text[:len(text)-len(rest)] {
		indent++
		if r == '\t' {
			indent = (indent + 3) / 4 * 4
		}
	}
	return indent, strings.TrimSpace(rest)
}

func opensFence(text string) string {
	for _, char := range []string{"`", "~"} {
		if info := strings.TrimLeft(text, char); len(text)-len(info) >= 3 && !strings.Contains(info, char) {
			return text[:len(text)-len(info)]
		}
	}
	return ""
}

func isRule(text string) bool {
	return len(text) >= 3 && strings.ContainsAny(text[:1], "-=*_") && strings.Trim(text, text[:1]+" ") == ""
}

// ends reports whether a new paragraph starts after the line.
func (l line) ends() bool { return l.level > 0 || strings.TrimSpace(l.text) == "" }

// underline makes a heading of a line of plain text.
func (l *line) underline(rule string) {
	if level := strings.Index("=-", rule[:1]) + 1; level > 0 && !l.ends() && !l.bullet && !l.inCode && l.indent == 0 {
		l.level, l.title = level, strings.TrimSpace(l.text)
	}
}

// read finds the marks of a heading or a list item at the start of text.
func (m *mark) read(text string) {
	if title := strings.TrimLeft(text, "#"); title != text && len(text)-len(title) <= 6 && m.indent < 4 && startsWithSpace(title) {
		m.level = len(text) - len(title)
		if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
			title = bare
		}
		m.readBox(title)
		return
	}
	if box, _ := utf8.DecodeRuneInString(text); strings.ContainsRune("☐☑☒", box) {
		m.readBox(text)
		m.bullet = true
		return
	}
	marks := "-*+•–"
	rest := strings.TrimLeft(text, "0123456789")
	if rest != text {
		marks, m.number = ".)", text[:len(text)-len(rest)]
	}
	for _, bullet := range marks {
		if title, found := strings.CutPrefix(rest, string(bullet)); found {
			m.readBox(title)
			m.bullet = m.box != "" || startsWithSpace(title)
		}
	}
}

func startsWithSpace(text string) bool { return strings.IndexFunc(text, unicode.IsSpace) == 0 }

// boxes are the checkboxes that editors and people write. Some people mean "under way" by [~], and others "not to be done".
var boxes = map[string]bead.Status{
	"": bead.Open, "/": bead.Open, "todo": bead.Open, "☐": bead.Open, "⬜": bead.Open,
	"x": bead.Done, "✓": bead.Done, "✔": bead.Done, "✅": bead.Done, "☑": bead.Done, "☒": bead.Done, "done": bead.Done,
	"-":   bead.Cancelled,
	"wip": bead.Draft, "doing": bead.Draft, "in progress": bead.Draft, "blocked": bead.Draft,
}

// boxOf returns "" for brackets that are no checkbox, such as a footnote's [1] or spec-kit's [P].
func boxOf(inside string) bead.Status {
	inside = strings.ToLower(strings.Trim(inside, " \t\u00a0\ufe0f"))
	if box, known := boxes[inside]; known || utf8.RuneCountInString(inside) != 1 || strings.ContainsAny(inside, "0123456789p") {
		return box
	}
	return bead.Draft
}

func (m *mark) readBox(text string) {
	m.title = strings.TrimSpace(text)
	rest, opened := strings.CutPrefix(m.title, "[")
	inside, title, closed := strings.Cut(rest, "]")
	if drawn, size := utf8.DecodeRuneInString(m.title); strings.ContainsRune("☐☑☒⬜", drawn) {
		opened, closed, inside, title = true, true, m.title[:size], strings.TrimPrefix(m.title[size:], "\ufe0f")
	}
	box := boxOf(inside)
	if isLink := strings.HasPrefix(title, "("); !opened || !closed || box == "" || isLink || box == bead.Draft && !startsWithSpace(title) {
		return
	}
	m.box, m.title = box, strings.TrimSpace(title)
	if box == bead.Draft {
		m.odd = inside
	}
	if struck, ok := strings.CutPrefix(m.title, "~~"); ok && strings.HasSuffix(struck, "~~") {
		m.title = strings.TrimSpace(strings.TrimSuffix(struck, "~~"))
		if !box.Finished() {
			m.box = bead.Cancelled
		}
	}
}

// unfinished reports whether the line has a checkbox that is not ticked off.
func (m mark) unfinished() bool { return m.box != "" && !m.box.Finished() }
