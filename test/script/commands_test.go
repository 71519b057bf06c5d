package script

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// patience bounds every wait. Only a failing test reaches it.
const patience = time.Minute

// commands are what sessions may use beside testscript's own.
var commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	// ry ARG… must exit 0, or with ! exactly 1.
	"ry": func(ts *testscript.TestScript, negated bool, args []string) {
		expect(ts, map[bool]int{false: 0, true: 1}[negated], append([]string{"ry"}, args...))
	},
	// exits CODE PROGRAM ARG…
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		code, err := strconv.Atoi(args[0])
		ts.Check(err)
		expect(ts, code, args[1:])
	},
	// json PATH=VALUE… checks that stdout is one JSON value with these fields.
	"json": func(ts *testscript.TestScript, _ bool, args []string) {
		for _, arg := range args {
			path, want, _ := strings.Cut(arg, "=")
			if got := field(ts, path); got != want {
				ts.Fatalf("%s is %s, not %s", path, got, want)
			}
		}
	},
	// keep NAME=PATH… sets variables to fields of the JSON on stdout.
	"keep": func(ts *testscript.TestScript, _ bool, args []string) {
		for _, arg := range args {
			name, path, _ := strings.Cut(arg, "=")
			ts.Setenv(name, field(ts, path))
		}
	},
	// create NAME ARG… runs `ry bead create` with NAME as the title, and sets $NAME to the id.
	"create": func(ts *testscript.TestScript, _ bool, args []string) {
		expect(ts, 0, append([]string{"ry", "bead", "create", "--json", "--title"}, args...))
		ts.Setenv(args[0], field(ts, "id"))
	},
	// eventually PATTERN PROGRAM ARG… runs a program until its stdout matches.
	"eventually": func(ts *testscript.TestScript, _ bool, args []string) {
		pattern, deadline := regexp.MustCompile("(?m)"+args[0]), time.Now().Add(patience)
		for ts.Exec(args[1], args[2:]...) != nil || !pattern.MatchString(ts.ReadFile("stdout")) {
			if time.Now().After(deadline) {
				ts.Fatalf("%s never matched", pattern)
			}
			time.Sleep(100 * time.Millisecond)
		}
	},
	// append FILE LINE…
	"append": func(ts *testscript.TestScript, _ bool, args []string) {
		path := ts.MkAbs(args[0])
		old, _ := os.ReadFile(path)
		ts.Check(os.WriteFile(path, append(old, strings.Join(args[1:], "\n")+"\n"...), 0o644))
	},
	// freeport NAME sets a variable to a loopback port on which nothing listens.
	"freeport": func(ts *testscript.TestScript, _ bool, args []string) {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		ts.Setenv(args[0], strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
		ts.Check(l.Close())
	},
}

func expect(ts *testscript.TestScript, want int, argv []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(argv[0], argv[1:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, not %d", got, want)
	}
}

// field follows a path such as engines.0.id through stdout, in which an array also has a length.
// It returns a string as it is, and anything else as JSON.
func field(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		var found bool
		value, found = descend(value, step)
		if !found {
			ts.Fatalf("the JSON has no %s", path)
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	text, err := json.Marshal(value)
	ts.Check(err)
	return string(text)
}

func descend(value any, step string) (next any, found bool) {
	switch value := value.(type) {
	case map[string]any:
		next, found = value[step]
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i < len(value) {
			return value[i], true
		}
		return len(value), step == "length"
	}
	return next, found
}
