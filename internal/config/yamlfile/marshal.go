package yamlfile

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Marshal writes v as YAML with the keys and order that encoding/json gives it.
// [Parse] reads every string in the result back exactly.
func Marshal(v any) ([]byte, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	src := source{text: text, limits: Limits{Items: math.MaxInt}}
	root, err := src.parseJSON()
	if err != nil {
		return nil, err
	}
	setStyles(root)
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	if err := enc.Encode(root); err != nil {
		return nil, err
	}
	err = enc.Close()
	return out.Bytes(), err
}

// setStyles quotes the strings that the encoder's own choice of style would
// alter: those with leading white space or unusual line breaks, and "<<".
func setStyles(n *yaml.Node) {
	unusual := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	if n.Value == "<<" || strings.IndexFunc(n.Value, unicode.IsSpace) == 0 || strings.ContainsFunc(n.Value, unusual) {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		setStyles(child)
	}
}

// Freeform holds whatever was written at a key, in the order it was written.
type Freeform struct{ json string }

// String returns YAML text: a lone string as it is, and "" for nothing.
func (f Freeform) String() string {
	var text string
	if f.json == "" || f.json == "{}" || f.json == "[]" || json.Unmarshal([]byte(f.json), &text) == nil {
		return strings.TrimSpace(text)
	}
	out, _ := Marshal(f) // cannot fail: it was valid and within the limits when read
	return strings.TrimSpace(string(out))
}

// MarshalJSON implements [json.Marshaler].
func (f Freeform) MarshalJSON() ([]byte, error) {
	if f.json == "" {
		return []byte("null"), nil
	}
	return []byte(f.json), nil
}

// appendJSON keeps numbers as they were spelled, so version 1.20 is not 1.2.
func appendJSON(out []byte, n *yaml.Node) []byte {
	switch {
	case n.Kind == yaml.MappingNode:
		out = append(out, '{')
		for key, value := range pairs(n) {
			out = append(appendJSON(append(appendString(out, key.Value), ':'), value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range n.Content {
			out = append(appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case isNull(n):
		return append(out, "null"...)
	case n.Tag != stringTag && n.Style == 0 && json.Valid([]byte(n.Value)):
		return append(out, n.Value...)
	}
	return appendString(out, n.Value)
}

func appendString(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // any string can be marshalled
	return append(out, quoted...)
}
