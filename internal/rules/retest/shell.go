package retest

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is one word of a command.
type word struct {
	source string // as it was written
	value  string // without quotes, if it is plain text; otherwise its source
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// literal makes words that the shell leaves as they are.
func literal(values ...string) (words []word) {
	for _, value := range values {
		source := value
		if !needsNoQuotes.MatchString(value) {
			source = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		words = append(words, word{source, value})
	}
	return words
}

// command is a plain command of a test line.
type command struct {
	words     []word // its assignments come first
	redirects []string
	dir       string // where it runs, from the checkout's root
}

func (c command) values() (values []string) {
	for _, w := range c.words {
		values = append(values, w.value)
	}
	return values
}

// text writes the command with other words.
func (c command) text(words []word) string {
	var parts []string
	for _, w := range words {
		parts = append(parts, w.source)
	}
	return strings.Join(append(parts, c.redirects...), " ")
}

// Scripts that call each other in a circle, or very often, are given up on.
const (
	maxScriptDepth = 8
	maxCommands    = 100
)

// expansion turns a line into a flat list of commands.
type expansion struct {
	files    fs.FS
	commands []command
}

// add reports whether the line is understood.
func (e *expansion) add(line, dir string, depth int) bool {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || depth > maxScriptDepth || len(e.commands) > maxCommands {
		return false
	}
	chain, ok := chainOf(line, file.Stmts[0])
	for _, c := range chain {
		c.dir = dir
		if values := c.values(); len(values) > 0 && values[0] == "cd" {
			// In a script, `cd` ends with the script. Its text alone would not do the same.
			ok = ok && depth == 0 && len(values) == 2
			dir = path.Join(dir, values[len(values)-1])
		}
		if ok {
			e.addCommand(c, depth)
		}
	}
	return ok
}

// addCommand adds a command, or the text of the script that it calls if that may start a runner.
func (e *expansion) addCommand(c command, depth int) {
	call, isScript := scriptCallOf(c)
	if isScript {
		scripts := e.scripts(c.dir)
		inner := expansion{files: e.files}
		if scripts[call.name] != "" && inner.add(scripts[call.name]+call.args, c.dir, depth+1) && inner.startsRunner() {
			e.commands = append(e.commands, command{words: slices.Concat(literal("export"), call.variables, []word{programsOf(c.dir)})})
			if scripts["pre"+call.name] != "" {
				e.commands = append(e.commands, command{words: literal(call.manager, "run", "pre"+call.name)})
			}
			e.commands = append(e.commands, inner.commands...)
			return
		}
	}
	e.commands = append(e.commands, c)
}

func (e *expansion) startsRunner() bool {
	return slices.ContainsFunc(e.commands, func(c command) bool { _, _, ok := runnerOf(c.values()); return ok })
}

func (e *expansion) scripts(dir string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	content, _ := fs.ReadFile(e.files, path.Join(dir, "package.json"))
	_ = json.Unmarshal([]byte(strings.TrimPrefix(string(content), "\uFEFF")), &manifest) // what cannot be read has no scripts
	return manifest.Scripts
}

// programsOf sets PATH as a package manager does for a script in dir.
func programsOf(dir string) word {
	folders, up := "$PWD/node_modules/.bin:", "$PWD/"
	for ; dir != "." && dir != "/"; dir = path.Dir(dir) {
		up += "../"
		folders += up + "node_modules/.bin:"
	}
	return word{source: `PATH="` + folders + `$PATH"`}
}

// scriptCall is a command such as `CI=1 npm run unit -- --bail`.
type scriptCall struct {
	variables     []word
	manager, name string
	args          string // as they are appended to the script's text
}

var assignment = regexp.MustCompile(`^\w+=`)

func scriptCallOf(c command) (call scriptCall, ok bool) {
	words := c.words
	for len(words) > 0 && assignment.MatchString(words[0].source) {
		call.variables, words = append(call.variables, words[0]), words[1:]
	}
	words = slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.value == "--silent" || w.value == "-s" })
	if len(words) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, words[0].value) {
		return call, false
	}
	call.manager, words = words[0].value, words[1:]
	if len(words) > 1 && (words[0].value == "run" || words[0].value == "run-script") {
		words = words[1:]
	} else if call.manager == "bun" { // `bun test` is a runner of Bun's own
		return call, false
	}
	call.name, words = words[0].value, words[1:]
	if len(words) > 0 && words[0].value == "--" {
		words = words[1:]
	} else if len(words) > 0 && call.manager == "npm" { // these are options of npm's, such as --workspaces
		return call, false
	}
	call.args = " " + command{}.text(words)
	return call, true
}

// chainOf lists the commands of `a && b && c`. It reports whether the statement is no more than that.
func chainOf(line string, statement *syntax.Stmt) ([]command, bool) {
	source := func(node syntax.Node) string { return line[node.Pos().Offset():node.End().Offset()] }
	if statement.Negated || statement.Background {
		return nil, false
	}
	switch node := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		left, leftOK := chainOf(line, node.X)
		right, rightOK := chainOf(line, node.Y)
		return append(left, right...), leftOK && rightOK && node.Op == syntax.AndStmt
	case *syntax.CallExpr:
		var c command
		for _, a := range node.Assigns {
			c.words = append(c.words, word{source(a), source(a)})
		}
		for _, w := range node.Args {
			c.words = append(c.words, word{source(w), strings.Trim(source(w), `'"`)})
		}
		for _, r := range statement.Redirs {
			if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
				return nil, false
			}
			c.redirects = append(c.redirects, source(r))
		}
		return []command{c}, true
	}
	return nil, false
}
