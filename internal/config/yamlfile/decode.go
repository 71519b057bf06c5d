package yamlfile

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"railyard/internal/sys/suggest"
)

// Enum is a string type with a fixed set of values, read in any letter case.
type Enum interface{ Choices() []string }

// Decode fills the value that into points to. Whatever the file leaves out or
// sets to null keeps its content, so defaults can be put there first.
//
// It handles structs, maps, slices, pointers, strings, bools, ints, float64s,
// [Enum], [Freeform] and [encoding.TextUnmarshaler]. The keys of a struct field
// tagged `yamlfile:"flat"` may also be written directly beside it. Keys that
// start with "x-" are passed over, to give anchors a home.
func (v Value) Decode(into any) error {
	d := decoder{layouts: map[reflect.Type]*layout{}}
	return d.value(v, "the file", reflect.ValueOf(into).Elem())
}

type decoder struct {
	layouts map[reflect.Type]*layout
}

// value decodes v into out. Errors call it by name.
func (d decoder) value(v Value, name string, out reflect.Value) error {
	if !v.Present() {
		return nil
	}
	switch target := out.Addr().Interface().(type) {
	case *Freeform:
		target.json = string(appendJSON(nil, v.node))
		return nil
	case encoding.TextUnmarshaler:
		return scalar(v, name, func(text string) error { return target.UnmarshalText([]byte(strings.TrimSpace(text))) })
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return d.value(v, name, out.Elem())
	case reflect.Struct:
		return d.object(v, name, out)
	case reflect.Map:
		return d.table(v, name, out)
	case reflect.Slice:
		return d.list(v, name, out)
	}
	return scalar(v, name, func(text string) error { return set(out, text) })
}

func (d decoder) list(v Value, name string, out reflect.Value) error {
	n := len(items(v.node))
	out.Set(reflect.MakeSlice(out.Type(), n, n))
	name = "an entry of " + name
	for i := range n {
		entry := v.Index(i)
		if !entry.Present() {
			return entry.Errorf("%s is empty; fill it in or remove it", name)
		}
		if err := d.value(entry, name, out.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) table(v Value, name string, out reflect.Value) error {
	if !v.is(yaml.MappingNode) {
		return v.Errorf("%s must be `name: value` pairs, not %s", name, describe(v.node))
	}
	out.Set(reflect.MakeMap(out.Type()))
	for keyNode, valueNode := range pairs(v.node) {
		at := v.at(valueNode, keyNode.Line)
		key, value := reflect.New(out.Type().Key()).Elem(), reflect.New(out.Type().Elem()).Elem()
		if err := set(key, keyNode.Value); err != nil {
			return at.Errorf("%s: %v", name, err)
		}
		if out.MapIndex(key).IsValid() {
			return at.Errorf("%s has %q twice; remove one", name, key)
		}
		if err := d.value(at, key.String(), value); err != nil {
			return err
		}
		out.SetMapIndex(key, value)
	}
	return nil
}

func scalar(v Value, name string, take func(text string) error) error {
	if !v.is(yaml.ScalarNode) {
		return v.Errorf("%s must be a single value, not %s; if it is text, put it in quotes or under `|`", name, describe(v.node))
	}
	if err := take(v.node.Value); err != nil {
		return v.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), name+" "))
	}
	return nil
}

// set goes by the type wanted, not the type YAML would guess: `test: true` and
// `key: 1.10` stay the text they are, and "3" in quotes is a number.
func set(out reflect.Value, text string) error {
	if enum, ok := out.Addr().Interface().(Enum); ok {
		return setEnum(out, strings.TrimSpace(text), enum.Choices())
	}
	switch out.Kind() {
	case reflect.Bool:
		return setBool(out, strings.TrimSpace(text))
	case reflect.Int, reflect.Float64:
		return setNumber(out, strings.TrimSpace(text))
	}
	out.SetString(text)
	return nil
}

func setEnum(out reflect.Value, text string, choices []string) error {
	for _, choice := range choices {
		if strings.EqualFold(text, choice) {
			out.SetString(choice)
			return nil
		}
	}
	return fmt.Errorf("%.60q is not known; %s", text, suggest.Hint(text, choices))
}

func setBool(out reflect.Value, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		out.SetBool(true)
	case "false", "no", "off":
		out.SetBool(false)
	default:
		return fmt.Errorf("%.60q is neither true nor false; write one of those", text)
	}
	return nil
}

func setNumber(out reflect.Value, text string) error {
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return fmt.Errorf("%.60q is not a number; write digits with no unit or comma, such as 5", text)
	case out.CanFloat():
		out.SetFloat(n)
	case n != math.Trunc(n) || math.Abs(n) > math.MaxInt32:
		return fmt.Errorf("%.60q is not a whole number of a usable size; write one such as 5", text)
	default:
		out.SetInt(int64(n))
	}
	return nil
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	}
	return fmt.Sprintf("%.60q", n.Value)
}
