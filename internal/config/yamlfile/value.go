package yamlfile

import (
	"fmt"
	"iter"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Value is a place in a file. A place where nothing is written takes the line of
// the nearest one around it, so an error about a missing key has a line too.
type Value struct {
	file string
	node *yaml.Node
	line int
}

// Present reports whether something other than null is written here.
func (v Value) Present() bool { return !isNull(v.node) }

// IsList reports whether a list is written here.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

// Key returns the place of a key, in any spelling that [Value.Decode] takes.
func (v Value) Key(name string) Value {
	found := Value{file: v.file, line: v.line}
	if !v.is(yaml.MappingNode) {
		return found
	}
	folded := fold(name)
	for key, value := range pairs(v.node) {
		if key.Value == name {
			return v.at(value, key.Line)
		}
		if fold(key.Value) == folded {
			found = v.at(value, key.Line)
		}
	}
	return found
}

// Index returns the place of a list's entry. A lone value is a list of one.
func (v Value) Index(i int) Value {
	if list := items(v.node); i < len(list) {
		return v.at(list[i], list[i].Line)
	}
	return Value{file: v.file, line: v.line}
}

// Line counts from 1. It is 0 in an empty file.
func (v Value) Line() int { return v.line }

// Where returns "file:line".
func (v Value) Where() string { return where(v.file, v.line) }

// Errorf returns an [*Error] at this place.
func (v Value) Errorf(format string, args ...any) error {
	return &Error{File: v.file, Line: v.line, Msg: fmt.Sprintf(format, args...)}
}

func (v Value) at(n *yaml.Node, line int) Value { return Value{file: v.file, node: n, line: line} }

func (v Value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

func isNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == nullTag }

func items(n *yaml.Node) []*yaml.Node {
	switch {
	case isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// fold makes blocked_by, Blocked-By, "blocked by" and blockedBy the same key.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}
