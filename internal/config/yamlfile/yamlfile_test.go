package yamlfile

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/netip"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

var testLimits = Limits{MB: 1, Items: 10}

type colour string

func (colour) Choices() []string { return []string{"red", "green"} }

type size struct {
	Width int `json:"width"`
}

type sample struct {
	Name   string             `json:"full_name"`
	Tags   []string           `json:"tags"`
	On     bool               `json:"on"`
	Size   size               `json:"size" yamlfile:"flat"`
	Paint  map[colour]float64 `json:"paint"`
	Addr   *netip.Addr        `json:"addr"`
	Parts  []part             `json:"parts"`
	Extra  Freeform           `json:"extra"`
	Hidden string             `json:"-"`
}

type part struct {
	Weight int `json:"weight"`
	Length int `json:"length"`
}

func (part) Advise(key string) string { return map[string]string{"mass": "weigh it"}[key] }

func decode(text string) (s sample, err error) {
	root, err := Read("f.yaml", strings.NewReader(text), testLimits)
	if err == nil {
		err = root.Decode(&s)
	}
	return s, err
}

func TestEverySpellingReadsTheSame(t *testing.T) {
	const plain = "full_name: é😀\ntags:\n  - a\non: true\nsize: {width: 3}\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, bom).NewEncoder().String(plain)
		require.NoError(t, err)
		return text
	}
	for _, text := range []string{
		plain, "\ufeff" + plain, "---\n" + plain + "---\n",
		strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		utf16(unicode.LittleEndian, unicode.UseBOM), utf16(unicode.BigEndian, unicode.UseBOM), utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"Full-Name: !!str é😀\nTAGS: a\nOn: Yes\nwidth: '3' # not ! a tag\nparts:\n",
		"{\n\t\"fullName\": \"\\u00e9\\ud83d\\ude00\", \"tags\": [\"a\"], \"on\": true, \"width\": 3.0, \"addr\": null}",
		"x-a: &a {on: on, Tags: b}\nx-b: &b {on: off, width: 3}\nx-n: &n é😀\n<<: [*a, *b]\ntags: a\nfull_name: *n",
	} {
		got, err := decode(text)
		require.NoError(t, err, text)
		require.Equal(t, sample{Name: "é😀", Tags: []string{"a"}, On: true, Size: size{3}}, got, text)
	}
}

func TestTheWantedTypeDecides(t *testing.T) {
	got, err := decode("full_name: 1.10\ntags: [true, 010]\non: no\nwidth: 010\npaint: {RED: 1.5}\naddr: 127.0.0.1")
	require.NoError(t, err)
	addr := netip.MustParseAddr("127.0.0.1")
	require.Equal(t, sample{Name: "1.10", Tags: []string{"true", "010"}, Size: size{10}, Paint: map[colour]float64{"red": 1.5}, Addr: &addr}, got)
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := range 9 {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text
}

func nest(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

var faults = []struct {
	text string
	line int
	says string
}{
	{"on: true\nful_name: a", 2, `did you mean "full_name"?`},
	{"{\n\"on\": true,\n\"zzz\": 1}", 3, "use one of: full_name, tags"},
	{"weight: 1", 1, "indent it under `parts:`"},
	{"parts:\n- mass: 1", 2, "weigh it"},
	{"{full_name: a, b}", 1, "contains a comma"},
	{"size:\n\u00a0width: 1", 2, "no-break"},
	{"on: true\n\u00a0- a", 2, "no-break"},
	{"on:\u00a0true\nwidth: 1", 2, "followed by a no-break space"},
	{"on: true\n\non: false", 3, "already set on line 1"},
	{"on: true\nON: false", 2, "already set on line 1"},
	{"size: {width: 1}\nwidth: 2", 2, `also set under "size"`},
	{"on: true\n---\non: false", 2, "second document"},
	{"size:\n\twidth: 1", 2, "tab"},
	{"on: true\nsize:\n    width: 1\n\n  tags: a\n", 5, "check the indentation"},
	{"on: true\ntags: **/*.go", 2, "starts with *"},
	{"on: true\nfull_name: fix: it", 2, `contains ": "`},
	{`full_name: "C:\dir"`, 1, "backslash"},
	{"```yaml\non: true", 1, "Markdown"},
	{"// note\non: true", 2, "comments start with #"},
	{"on: true\nfull_name: ! grep TODO", 2, "leading !"},
	{"full_name: !urgent fix", 1, "leading !"},
	{"full_name: {{name}}", 1, "plain name"},
	{"on: true\nfull_name: caf\xe9", 2, "not valid UTF-8"},
	{"on: true\nfull_name: \x1b[0m", 2, "control character"},
	{"on: maybe", 1, "neither true nor false"},
	{"width: 1,5", 1, "not a number"},
	{"width: NaN", 1, "not a number"},
	{"width: 1.5", 1, "not a whole number"},
	{"addr: here", 1, "addr: "},
	{"full_name: [a]", 1, "single value, not a list"},
	{"full_name: {a: b}", 1, "not keys and values"},
	{"size: big", 1, "such as `width: …`, not \"big\""},
	{"7", 1, "the file must be keys and values"},
	{"paint: red", 1, "`name: value` pairs"},
	{"paint: {gren: 1}", 1, `did you mean "green"?`},
	{"paint: {red: 1, RED: 2}", 1, "twice"},
	{"paint: {red: lots}", 1, "not a number"},
	{"tags:\n- a\n-\n", 3, "is empty"},
	{"<<: a", 1, "needs keys and values"},
	{"tags: &a [*a]", 1, "its own anchor"},
	{aliasBomb(), 6, "aliases expand"},
	{nest(40, ""), 1, "32 levels"},
	{nest(40, "a"), 1, "32 levels"},
	{"a: &a " + nest(20, "") + "\nb: " + nest(20, "*a"), 2, "32 levels"},
	{"tags:\n" + strings.Repeat("- a\n", 11), 12, "10 entries"},
	{"[" + strings.Repeat("a,", 11) + "]", 1, "10 entries"},
	{"[" + strings.Repeat("1,", 11) + "1]", 1, "10 entries"},
	{strings.Repeat("a: 1\n", 1001), 1, "1000 keys"},
}

func TestFaultsNameTheLineAndTheFix(t *testing.T) {
	for _, fault := range faults {
		_, err := decode(fault.text)
		var got *Error
		require.ErrorAs(t, err, &got, fault.text)
		require.Contains(t, got.Msg, fault.says, fault.text)
		require.Equal(t, fault.line, got.Line, fault.text)
	}
}

func TestWholeFileFaults(t *testing.T) {
	_, err := decode(strings.Repeat("#", 1<<20+1))
	require.ErrorContains(t, err, "f.yaml: the file is larger than the limit of 1 MB")
	_, err = Parse("f", []byte(strings.Repeat(",", maxValues+1)), Limits{MB: 8})
	require.ErrorContains(t, err, "lines and values")
	_, err = Read("f", iotest.ErrReader(&fs.PathError{Op: "read", Path: "f", Err: fs.ErrPermission}), testLimits)
	require.ErrorContains(t, err, "f: cannot read it: permission denied")
	require.EqualError(t, &Error{Msg: "no file"}, "no file")
}

func TestAMissingPlaceTakesTheNearestLine(t *testing.T) {
	root, err := Parse("f", []byte("on: true\nParts:\n  - weight: 1\n    length: 2\n"), testLimits)
	require.NoError(t, err)
	parts := root.Key("parts")
	require.True(t, parts.IsList())
	require.Equal(t, "f:4", parts.Index(0).Key("length").Where())
	require.Equal(t, 3, parts.Index(0).Key("none").Key("deeper").Index(0).Line())
	require.Equal(t, 2, parts.Index(1).Line())
}

func TestFreeformKeepsOrderAndSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "",
		"extra: {}":                           "",
		"extra: 'use: tabs'":                  "use: tabs",
		"extra: {z: 1.20, a: [x, null, '1']}": "z: 1.20\na:\n  - x\n  - null\n  - \"1\"",
	} {
		got, err := decode(text)
		require.NoError(t, err)
		require.Equal(t, want, got.Extra.String())
		_, err = json.Marshal(got)
		require.NoError(t, err)
	}
}

func TestMarshalledTextReadsBackExactly(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\t", "\r", "#", ": ", "- ", "! ", "<<", "null", "~", "1", "\u2028", "\u0085", "\ufeff", "\x00", "😀", "'", `"`, "---"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "text"), "")
		want := sample{Name: text, Tags: []string{text}}
		data, err := Marshal(want)
		require.NoError(t, err)
		got, err := decode(string(data))
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
	_, err := Marshal(func() {})
	require.Error(t, err)
}

func FuzzDecode(f *testing.F) {
	for _, fault := range faults {
		f.Add(fault.text)
	}
	f.Add("extra: &e {a: [1, b, ~]}\nx-e: *e")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := decode(text)
		if err != nil {
			require.ErrorAs(t, err, new(*Error))
			return
		}
		_, err = Marshal(got)
		require.NoError(t, err)
	})
}
