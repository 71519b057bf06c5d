package yamlfile

import (
	"bytes"
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
)

// jsonReader builds a tree from text already known to be valid JSON. The YAML
// parser would refuse some of it (an emoji written as two \u escapes, say) and
// takes several times as long.
type jsonReader struct {
	*source
	rest   []byte
	line   int
	values int
}

func (s *source) parseJSON() (*yaml.Node, error) {
	r := jsonReader{source: s, rest: s.text, line: 1}
	return r.value(0)
}

// peek moves to the next token. Validity makes commas and colons redundant.
func (r *jsonReader) peek() byte {
	for ; strings.IndexByte(" \t\n,:", r.rest[0]) >= 0; r.rest = r.rest[1:] {
		if r.rest[0] == '\n' {
			r.line++
		}
	}
	return r.rest[0]
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	r.values++
	if r.values > maxValues {
		return nil, r.tooMany()
	}
	switch r.peek() {
	case '{':
		return r.collection(yaml.MappingNode, '}', depth)
	case '[':
		return r.collection(yaml.SequenceNode, ']', depth)
	case '"':
		return r.quoted()
	}
	return r.literal(), nil
}

func (r *jsonReader) collection(kind yaml.Kind, closer byte, depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, r.tooDeep(r.line)
	}
	n := &yaml.Node{Kind: kind, Line: r.line}
	for r.rest = r.rest[1:]; r.peek() != closer; {
		if kind == yaml.SequenceNode && len(n.Content) == r.limits.Items {
			return nil, r.tooLong(r.line)
		}
		child, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	r.rest = r.rest[1:]
	return n, nil
}

func (r *jsonReader) quoted() (*yaml.Node, error) {
	end, escaped := 1, false
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	token := r.rest[:end+1]
	r.rest = r.rest[end+1:]
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: stringTag, Line: r.line}
	if escaped {
		return n, json.Unmarshal(token, &n.Value)
	}
	n.Value = string(token[1:end])
	return n, nil
}

// literal reads a number, true, false or null.
func (r *jsonReader) literal() *yaml.Node {
	end := bytes.IndexAny(r.rest, " \t\n,]}")
	if end < 0 {
		end = len(r.rest)
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: string(r.rest[:end]), Line: r.line}
	r.rest = r.rest[end:]
	if n.Value == "null" {
		n.Tag = nullTag
	}
	return n
}
