package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// searchLimit is the largest text that is parsed repeatedly to place a fault.
const searchLimit = 256 << 10

// parse returns the tree as written, or nil when there is no document.
func (s *source) parse() (*yaml.Node, error) {
	if json.Valid(s.text) {
		return s.parseJSON()
	}
	if err := s.screen(); err != nil {
		return nil, err
	}
	docs, err := documents(s.text)
	switch {
	case err != nil:
		return nil, s.explain(err)
	case len(docs) == 0:
		return nil, nil
	case len(docs) > 1:
		return nil, s.errorf(docs[1].Line, "a second document starts here; remove the `---` and join the two")
	}
	return docs[0].Content[0], nil
}

// documents parses up to two documents, passing over empty ones.
func documents(text []byte) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	for dec := yaml.NewDecoder(bytes.NewReader(text)); len(docs) < 2; {
		doc := new(yaml.Node)
		if err := dec.Decode(doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if !isNull(doc.Content[0]) {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// screen refuses, from the text alone, what would take the parser many seconds
// and gigabytes to get through.
func (s *source) screen() error {
	separators := 0
	for _, c := range []byte("\n,[{") {
		separators += bytes.Count(s.text, []byte{c})
	}
	if separators > maxValues {
		return s.tooMany()
	}
	number, items, outermost := 0, 0, len(s.text)
	for line := range bytes.Lines(s.text) {
		number++
		rest := bytes.TrimLeft(line, " ")
		indent := len(line) - len(rest)
		switch {
		case bytes.HasPrefix(rest, []byte("- ")) && indent <= outermost:
			items, outermost = items+1, indent
			if items > s.limits.Items {
				return s.tooLong(number)
			}
		case indent <= outermost && len(rest) > 0 && unicode.IsLetter(rune(rest[0])):
			items, outermost = 0, len(s.text) // a key ends the list
		}
	}
	return nil
}

// explain turns the parser's complaint, which is only text, into a line and a fix.
func (s *source) explain(err error) error {
	if at := bytes.IndexFunc(s.text, isControl); at >= 0 {
		return s.errorf(s.lineAt(at), "this line holds a control character; remove it and save the file as UTF-8 text")
	}
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	lines := bytes.SplitAfter(s.text, newline)
	number, _ := strconv.Atoi(parts[1])
	if len(s.text) <= searchLimit {
		// The parser names the line where the enclosing block starts, or none.
		// The fault is on the first line that is enough to cause it.
		number = 1 + sort.Search(len(lines), func(i int) bool {
			_, again := documents(bytes.Join(lines[:i+1], nil))
			return again != nil && again.Error() == err.Error()
		})
	}
	number = min(max(number, 1), len(lines))
	return s.errorf(number, "not valid YAML or JSON (%.200s); %s", parts[2], advise(string(lines[max(number-2, 0)]), string(lines[number-1])))
}

func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\u0085'
}

// advise names the commonest mistake that the faulty line shows signs of.
// Some mistakes become a fault only on the line after them.
func advise(before, line string) string {
	content := strings.TrimLeftFunc(line, unicode.IsSpace)
	indent := strings.TrimRight(line[:len(line)-len(content)], "\n")
	switch {
	case strings.Contains(indent, "\t"):
		return "the line is indented with a tab, and YAML allows only spaces"
	case strings.Trim(indent, " ") != "":
		return "the line is indented with no-break or other special spaces; retype them"
	case strings.Contains(before+line, ":\u00a0"):
		return "a colon on this line or the one before is followed by a no-break space; retype it"
	case regexp.MustCompile(`(?m)^\s*/[/*]`).MatchString(before + line):
		return "comments start with #, not with // or /*"
	case strings.HasPrefix(content, "```"):
		return "remove the Markdown fence"
	case regexp.MustCompile("(: |- |\\[|, )[*@`%]").MatchString(content):
		return "put quotes around a value that starts with *, @, ` or %"
	case strings.Count(content, ": ") > 1 && !strings.Contains(content, "{"):
		return `put quotes around a value that contains ": "`
	case strings.Contains(content, `\`) && strings.Contains(content, `"`):
		return `inside double quotes write \\ for a backslash, or use single quotes`
	}
	return "check the indentation, quotes, commas and brackets on this line and the one before"
}
