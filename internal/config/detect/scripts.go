package detect

import (
	"regexp"
	"slices"
	"strings"
)

// scripts are those of a package.json, by name.
type scripts map[string]string

// purpose is what a script is for, as far as its name tells.
type purpose int

const (
	other purpose = iota
	builds
	lints
	tests
)

func (s scripts) purpose(name string) purpose {
	words := regexp.MustCompile(`[^a-z0-9]+`).Split(strings.ToLower(name), -1)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case has("fix", "watch", "dev", "docs", "storybook", "docker", "release", "commit", "commitlint", "staged", "e2e", "browser", "integration"):
		return other
	case has("lint", "eslint", "typecheck", "types", "tsc", "check", "format", "fmt", "prettier"):
		if rewrites(s[name]) || has("format", "fmt") && !has("check") && !onlyReports(s[name]) {
			return other
		}
		return lints
	case has("build", "compile", "generate", "codegen"):
		return builds
	case has("test", "tests", "unit", "coverage"):
		return tests
	}
	return other
}

// onlyReports is for formatters, most of which rewrite the files unless they are told not to.
func onlyReports(script string) bool {
	return regexp.MustCompile(`--check|--list-different| -[cl]\b|biome format|dprint check`).MatchString(script)
}

// calledBy returns the script that a command runs, or "".
func (s scripts) calledBy(command string) string {
	call := regexp.MustCompile(`^(?:\w+=\S* )*(?:npm|pnpm|yarn|bun|nr|node --run)(?: run| run-script| -s| --silent| --if-present)* ([\w:.-]+)`).FindStringSubmatch(command)
	if call == nil || s[call[1]] == "" {
		return ""
	}
	return call[1]
}

// pipeline names the scripts that judge a change.
type pipeline struct{ build, lint, test []string }

// pipelineOf follows CI: its first job with tests says what they need built, and every job may add linters.
// Where no job runs a script, it goes by the usual names.
func (s scripts) pipelineOf(t tree, workspace bool) (p pipeline) {
	runner := regexp.MustCompile(`\b(vitest|jest|mocha|ava|(-r|--recursive|turbo|nx|lerna|workspaces?)\b.* test)( |$)`)
	var followed, tested bool
	for _, commands := range t.ciCommands() {
		var built []string
		for _, command := range commands {
			name := s.calledBy(command)
			followed = followed || name != ""
			switch purpose := s.purpose(name); {
			case purpose == builds:
				built = appendNew(built, name)
			case purpose == lints && !rewrites(command):
				p.lint = appendNew(p.lint, name)
			case purpose == tests || name == "" && runner.MatchString(command):
				if !tested {
					p.build, tested = slices.Clone(built), true
				}
				if name != "" {
					p.test = appendNew(p.test, name)
				}
			}
		}
	}
	if !followed {
		p.lint = s.among(lints, "lint", "typecheck", "type-check", "types")
	}
	// The packages of a workspace import each other's build output.
	if !tested && workspace {
		p.build = s.among(builds, "build")
	}
	return p
}

// beforeTests returns the build scripts that the test script does not run itself.
func (s scripts) beforeTests(build []string) []string {
	own := stepsOf(".", s["pretest"]+"\n"+s["test"])
	return slices.DeleteFunc(slices.Clone(build), func(name string) bool {
		return slices.ContainsFunc(own, func(st step) bool { return s.calledBy(st.command) == name })
	})
}

// among returns those of the names that are scripts with this purpose.
func (s scripts) among(want purpose, names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return s[name] == "" || s.purpose(name) != want })
}

func appendNew(list []string, name string) []string {
	if slices.Contains(list, name) {
		return list
	}
	return append(list, name)
}
