package agent

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestResultSurvivesAnyLine(t *testing.T) {
	huge := `"` + strings.Repeat(`é\"\u00e9`, 600_000) + `"`
	for name, extra := range map[string]string{
		"long string":   huge,
		"many strings":  `{"a":` + huge + `,"b":` + huge + `,"c":` + huge + `,"d":` + huge + `,"e":` + huge + `}`,
		"long array":    "[" + strings.Repeat(`{"a":["]",1]},`, 500_000) + "0]",
		"invalid UTF-8": "\"\xff\xfe\"",
	} {
		t.Run(name, func(t *testing.T) {
			o := replay(Spec{Runtime: Claude}, "not JSON", `{"cut`,
				`{"extra":`+extra+`,"errors":7,"type":"result","result":"ok","total_cost_usd":2}`).exit(0)
			require.Equal(t, Finished, o.Ending)
			require.Equal(t, "ok", o.Final)
			require.Equal(t, new(2.0), o.Usage.CostUSD)
		})
	}
}

func TestClaudeEndingsFromOutput(t *testing.T) {
	result := func(text string) string { return `{"type":"result","result":` + quoted(text) + `}` }
	for _, c := range []struct {
		output string
		code   int
		want   Ending
		reset  int64
	}{
		{result("Claude AI usage limit reached|1900000000"), 0, RateLimited, 1900000000},
		{"5-hour limit reached", 1, RateLimited, 0},
		{`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1900000000}}` + "\n" +
			`{"type":"result","is_error":true,"api_error_status":429}`, 1, RateLimited, 1900000000},
		{result("The page now shows: usage limit reached, resets 1pm"), 0, Finished, 0},
		{result("Usage limit reached errors are now retried."), 0, Finished, 0},
		{`{"type":"result","is_error":true,"terminal_reason":"api_error"}`, 1, ProviderDown, 0},
		{"env: node: No such file or directory", 127, Missing, 0},
		{"", 0, Failed, 0},
		{"panic", 2, Failed, 0},
	} {
		o := replay(Spec{Runtime: Claude}, c.output).exit(c.code)
		require.Equal(t, c.want, o.Ending, c.output)
		require.Equal(t, c.reset, max(0, o.ResetAt.Unix()), c.output)
	}
}

func TestResumedTotalIsNeverTakenForTheRunsCost(t *testing.T) {
	o := replay(Spec{Runtime: Claude, Resume: "s"}, `{"type":"assistant","message":{"content":"hi"}}`,
		`{"type":"result","total_cost_usd":9,"usage":{"input_tokens":5}}`).exit(0)
	require.Equal(t, Usage{Input: 5}, o.Usage)
}

func TestOnlyRyIsPermitted(t *testing.T) {
	for command, want := range map[string]bool{
		"ry a - <<EOF\n{\"a\":1}\nEOF\n":      true,
		"ry a - <<'EOF'\n$(x) `y`\nEOF":       true,
		"printf '%s\n# b' \"c\" | ry a -":     true,
		"ry a - <<EOF\n$(x)\nEOF":             false,
		"ry a - <<'EOF'\nEOF\ntouch x\nEOF":   false,
		"ry a - <<'EOF' >x\nEOF":              false,
		"cat <<'EOF' | ry a; touch x\nb\nEOF": false,
		"ry a\ntouch x":                       false,
		"ry \"$(touch x)\"":                   false,
		"ry a && touch x":                     false,
		"rye a":                               false,
	} {
		require.Equal(t, want, onlyRunsRy(command), command)
	}
}

var (
	afternoon = time.Date(2026, 12, 25, 14, 0, 0, 0, time.UTC)
	resets    = map[string]string{
		"limit reached|1900000000":              "2030-03-17 17:46",
		"resets 1pm (Europe/Lisbon)":            "2026-12-26 13:00",
		"resets 2pm":                            "2026-12-25 14:00",
		"will reset at 12:30am (Asia/Tokyo).":   "2026-12-25 15:30",
		"resets 16:30":                          "2026-12-25 16:30",
		"resets Apr 23 at 4pm (America/Recife)": "2027-04-23 19:00",
		"resets Jan 2, 2027, 4am (UTC)":         "2027-01-02 04:00",
		"resets Dec 24, 9am":                    "2026-12-24 09:00",
		"try again at Dec 26th, 2026 3:46 PM.":  "2026-12-26 15:46",
		"or try again at 3:05 PM.":              "2026-12-25 15:05",
		"Please retry in 90.5s.":                "2026-12-25 14:01",
		"quota will reset after 2h3m4s":         "2026-12-25 16:03",
		"retry in 9999h":                        "",
		"resets Feb 31 at 4pm":                  "",
		"resets 13pm":                           "",
		"resets 5 times":                        "",
		"resets 1pm (Mars/Olympus)":             "",
		"limit reached":                         "",
	}
)

func TestResetTimes(t *testing.T) {
	for text, want := range resets {
		got := ""
		if at, ok := parseReset(text, afternoon); ok {
			got = at.UTC().Format("2006-01-02 15:04")
		}
		require.Equal(t, want, got, text)
	}
}

func FuzzReset(f *testing.F) {
	for text := range resets {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if at, ok := parseReset(text, afternoon); ok && !strings.Contains(text, "|") {
			require.WithinDuration(t, afternoon, at, 190*24*time.Hour)
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"X","input":[1]}]}}`)
	f.Add(`{"type":"user","message":{"content":[{"type":"tool_result","content":[{"text":"x"}],"is_error":true}]}}`)
	f.Add(`{"type":"item.completed","item":{"type":"file_change","status":"failed"}}` + "\n" + `{"type":"turn.failed"}`)
	f.Add(`{"type":"init","session_id":"*"}` + "\n" + `{"type":"message","role":"assistant","content":"a"}`)
	f.Add(`{"type":"usage","cost_usd":-1}` + "\n\xff" + `{"type":"control_request"}`)
	f.Fuzz(func(t *testing.T, output string) {
		for _, p := range Profiles() {
			runtime := p.Runtime
			check := func(e Event) { require.True(t, utf8.ValidString(e.Raw) && utf8.ValidString(e.Line())) }
			o := replay(Spec{Runtime: runtime, OnEvent: check}, output).exit(1)
			require.NotEmpty(t, o.Ending)
			require.NotContains(t, o.Cause, "\n")
			require.True(t, utf8.ValidString(o.Cause+o.Tail+o.Final))
		}
	})
}

// The padding puts the point where shortening starts inside the fuzzed value.
func FuzzShortenedJSONStaysValid(f *testing.F) {
	f.Add(`{"a":[1,["\\",{"b":"\u00e9]"}],3],"c":"`+strings.Repeat(`\u00e9`, 300)+`"}`, uint8(3))
	padding := make([]byte, crowdedLine, maxLine)
	f.Fuzz(func(t *testing.T, value string, room uint8) {
		start := crowdedLine - int(room)
		s := shortener{kept: padding[:start]}
		s.add([]byte(value))
		if json.Valid([]byte(value)) && value[0] == '{' {
			require.True(t, json.Valid(s.kept[start:]), "%s", s.kept[start:])
		}
	})
}
