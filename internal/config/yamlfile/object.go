package yamlfile

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"railyard/internal/sys/suggest"
)

// Adviser is a struct that can give advice about keys that people write but that it does not have.
type Adviser interface {
	// Advise says what to do instead of setting key, or returns "".
	Advise(key string) string
}

// layout lists the keys of a struct type.
type layout struct {
	names  []string
	fields map[string]field // by name and by folded name
}

type field struct {
	name  string
	index []int
	under string // the key that a flat key could also be written under
}

func (d decoder) layoutOf(t reflect.Type) *layout {
	if l, ok := d.layouts[t]; ok {
		return l
	}
	l := &layout{fields: map[string]field{}}
	l.add(t, field{})
	d.layouts[t] = l
	return l
}

func (l *layout) add(t reflect.Type, outer field) {
	for sf := range t.Fields() {
		name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := field{name: name, index: slices.Concat(outer.index, sf.Index), under: outer.name}
		l.names = append(l.names, name)
		l.fields[name], l.fields[fold(name)] = f, f
		if sf.Tag.Get("yamlfile") == "flat" {
			l.add(sf.Type, f)
		}
	}
}

func (l *layout) find(key string) (field, bool) {
	f, ok := l.fields[key]
	if !ok {
		f, ok = l.fields[fold(key)]
	}
	return f, ok
}

func (d decoder) object(v Value, name string, out reflect.Value) error {
	l := d.layoutOf(out.Type())
	if !v.is(yaml.MappingNode) {
		return v.Errorf("%s must be keys and values, such as `%s: …`, not %s", name, l.names[0], describe(v.node))
	}
	lines := map[string]int{}
	for key, value := range pairs(v.node) {
		at := v.at(value, key.Line)
		f, known := l.find(key.Value)
		switch {
		case !known && strings.HasPrefix(strings.ToLower(key.Value), "x-"):
			continue
		case !known:
			return at.Errorf("unknown key %.60q in %s; %s", key.Value, name, d.fix(v, key.Value, out))
		case lines[f.name] != 0:
			return at.Errorf("key %q is already set on line %d; remove one", f.name, lines[f.name])
		case f.under != "" && v.Key(f.under).Key(f.name).Present():
			return at.Errorf("key %q is also set under %q; remove one", f.name, f.under)
		}
		lines[f.name] = key.Line
		if err := d.value(at, f.name, out.FieldByIndex(f.index)); err != nil {
			return err
		}
	}
	return nil
}

// fix guesses how an unknown key got into the mapping v.
func (d decoder) fix(v Value, key string, out reflect.Value) string {
	if adviser, ok := out.Interface().(Adviser); ok {
		if advice := adviser.Advise(strings.ToLower(key)); advice != "" {
			return advice
		}
	}
	if strings.TrimLeftFunc(key, unicode.IsSpace) != key {
		return "it is indented with no-break or other special spaces; retype them"
	}
	if v.node.Style&yaml.FlowStyle != 0 && !v.Key(key).Present() {
		return "inside { }, put a space after each colon and quotes around a value that contains a comma"
	}
	if home := d.homeOf(key, out.Type()); home != "" {
		return "indent it under `" + home + ":`"
	}
	return suggest.Hint(key, d.layoutOf(out.Type()).names)
}

// homeOf returns the keys of t that key would be valid under.
func (d decoder) homeOf(key string, t reflect.Type) string {
	var homes []string
	l := d.layoutOf(t)
	for _, name := range l.names {
		inner := t.FieldByIndex(l.fields[name].index).Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() != reflect.Struct {
			continue
		}
		if f, ok := d.layoutOf(inner).find(key); ok && f.under == "" {
			homes = append(homes, name)
		}
	}
	return strings.Join(homes, ":` or `")
}
