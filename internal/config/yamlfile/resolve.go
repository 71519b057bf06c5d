package yamlfile

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	nullTag   = "!!null"
	stringTag = "!!str"
	mergeTag  = "!!merge"

	nodeCost = 16 // what a value adds to an alias's size, besides its text
)

// resolver rewrites a tree so that it holds no alias, merge key or repeated key.
// An alias shares its anchor's nodes, but is charged as if it copied them.
type resolver struct {
	*source
	budget int
	open   map[*yaml.Node]bool // anchors whose end is not yet reached
	lines  [][]byte            // the text, if it may hold a bare "!" tag
}

func (s *source) resolve(root *yaml.Node) (*yaml.Node, error) {
	r := resolver{source: s, budget: s.limits.bytes(), open: map[*yaml.Node]bool{}}
	if bytes.Contains(s.text, []byte(" ! ")) {
		r.lines = bytes.Split(s.text, newline)
	}
	return r.node(root, 0)
}

func (r *resolver) node(n *yaml.Node, depth int) (_ *yaml.Node, err error) {
	switch {
	case depth > maxDepth:
		return nil, r.tooDeep(n.Line)
	case n.Kind == yaml.AliasNode && r.open[n.Alias]:
		return nil, r.errorf(n.Line, "alias *%s is inside its own anchor; move it out", n.Value)
	case n.Kind == yaml.AliasNode:
		return n.Alias, r.charge(n.Alias, depth, n.Line)
	case n.Kind == yaml.SequenceNode && len(n.Content) > r.limits.Items:
		return nil, r.tooLong(n.Content[r.limits.Items].Line)
	case n.Kind == yaml.MappingNode && len(n.Content) > 2*maxKeys:
		return nil, r.errorf(n.Line, "there are more than the limit of %d keys here; remove some", maxKeys)
	case r.tagged(n):
		return nil, r.errorf(n.Line, "YAML would drop the leading ! of this value as a tag; put quotes around the value")
	}
	if n.Anchor != "" {
		r.open[n] = true
		defer delete(r.open, n)
	}
	for i, child := range n.Content {
		n.Content[i], err = r.node(child, depth+1)
		if err != nil {
			return nil, err
		}
	}
	if n.Kind == yaml.MappingNode {
		return n, r.mapping(n)
	}
	return n, nil
}

// tagged spots `!urgent fix` and `! grep TODO`. The parser leaves no trace of
// the second in the tree, and the command would mean its opposite.
func (r *resolver) tagged(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains([]string{stringTag, nullTag, "!!int", "!!float", "!!bool", "!!map", "!!seq"}, n.Tag)
	}
	if n.Column == 0 || n.Line > len(r.lines) || n.Column > len(r.lines[n.Line-1]) {
		return false
	}
	// Columns count characters, so the byte offset is right only after ASCII.
	line := r.lines[n.Line-1]
	return bytes.HasPrefix(line[n.Column-1:], []byte("! ")) && !bytes.ContainsFunc(line[:n.Column], func(c rune) bool { return c > '~' })
}

func (r *resolver) charge(n *yaml.Node, depth, line int) error {
	if depth > maxDepth {
		return r.tooDeep(line)
	}
	r.budget -= nodeCost + len(n.Value)
	if r.budget < 0 {
		return r.errorf(line, "aliases expand to more than the limit of %d MB; use fewer", r.limits.MB)
	}
	for _, child := range n.Content {
		if err := r.charge(child, depth+1, line); err != nil {
			return err
		}
	}
	return nil
}

// mapping checks n's keys and replaces each `<<` by the keys that it brings.
func (r *resolver) mapping(n *yaml.Node) error {
	var merged []*yaml.Node
	own, lines := n.Content[:0], map[string]int{}
	for key, value := range pairs(n) {
		first, repeated := lines[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return r.errorf(key.Line, "a key must be a plain name; put quotes around a value that starts with { or [")
		case key.Tag == mergeTag:
			merged = append(merged, items(value)...)
		case repeated:
			return r.errorf(key.Line, "key %.60q is already set on line %d; remove one, or start a new list entry with `- `", key.Value, first)
		default:
			own, lines[key.Value] = append(own, key, value), key.Line
		}
	}
	n.Content = own
	return r.merge(n, merged)
}

// merge adds the keys that n lacks. Its own win, then those of earlier sources.
func (r *resolver) merge(n *yaml.Node, sources []*yaml.Node) error {
	if len(sources) == 0 {
		return nil
	}
	has := map[string]bool{}
	for key := range pairs(n) {
		has[fold(key.Value)] = true
	}
	for _, from := range sources {
		if from.Kind != yaml.MappingNode {
			return r.errorf(n.Line, "`<<` needs keys and values to merge, as in `<<: *defaults`")
		}
		for key, value := range pairs(from) {
			if name := fold(key.Value); !has[name] {
				n.Content, has[name] = append(n.Content, key, value), true
			}
		}
	}
	return nil
}
