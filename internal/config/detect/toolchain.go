package detect

import (
	"cmp"
	"regexp"
	"strings"
)

// project is a folder that one toolchain builds and tests.
type project struct {
	tree
	toolchain string
	language  string
	setup     string
	check     string
	test      string // "" when it has no tests
	litter    string // a folder that setup or test fills, and that git should ignore
	workspace bool   // its test covers the toolchain's projects below it
}

// toolchain recognises one kind of project by the files that mark its folder.
type toolchain struct {
	name      string
	manifests []string
	describe  func(tree) project
}

var toolchains = []toolchain{
	{"go", []string{"go.mod"}, goProject},
	{"rust", []string{"Cargo.toml"}, rustProject},
	{"python", []string{"pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"}, pythonProject},
	{"maven", []string{"pom.xml"}, mavenProject},
	{"gradle", []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}, gradleProject},
	{"ruby", []string{"Gemfile"}, rubyProject},
	{"elixir", []string{"mix.exs"}, elixirProject},
	{"node", []string{"package.json"}, nodeProject},
}

// goProject needs no test files: `go test` passes without them, and still compiles.
func goProject(t tree) project {
	check := cmp.Or(chain(t.ciLinters("go vet")...), "go build -o /dev/null ./...")
	return project{language: "go", check: check, test: "go test ./..."}
}

func rustProject(t tree) project {
	p := project{language: "rust", test: "cargo test", litter: "target"}
	compile := "cargo check"
	if strings.Contains(t.read("Cargo.toml"), "[workspace") {
		compile, p.test, p.workspace = "cargo check --workspace", "cargo test --workspace", true
	}
	// Clippy is left to CI, since each version of it objects to other things.
	p.check = chain(append(t.ciLinters(`cargo fmt[\w -]* --check`), compile)...)
	return p
}

func mavenProject(t tree) project {
	return project{language: "java", test: wrapper(t, "mvnw", "mvn") + " -B test", litter: "target", workspace: true}
}

// gradleProject asks for no daemon, which would outlive the test.
func gradleProject(t tree) project {
	p := project{language: "java", test: wrapper(t, "gradlew", "gradle") + " --no-daemon test", litter: ".gradle", workspace: true}
	if t.holds("*.kt") {
		p.language = "kotlin"
	}
	return p
}

func wrapper(t tree, script, program string) string {
	if t.has(script) {
		return "./" + script
	}
	return program
}

func rubyProject(t tree) project {
	p := project{language: "ruby", setup: "bundle install", workspace: true}
	switch {
	case t.holds("*_spec.rb"):
		p.test = "bundle exec rspec"
	case t.has("Rakefile") && t.holds("*_test.rb", "test_*.rb"):
		p.test = "bundle exec rake test"
	}
	return p
}

func elixirProject(tree) project {
	return project{language: "elixir", setup: "mix deps.get", test: "mix test", litter: "deps", workspace: true}
}

// makeTest returns the Makefile's test command, or "".
func makeTest(t tree) string {
	rules := t.read("GNUmakefile") + "\n" + t.read("Makefile") + "\n" + t.read("makefile")
	for _, target := range []string{"test", "tests", "check"} {
		if regexp.MustCompile(`(?m)^` + target + `( [\w -]*)?:([^=]|$)`).MatchString(rules) {
			return "make " + target
		}
	}
	return ""
}

// plainProject describes a repository that has no known manifest at its root.
func plainProject(t tree) project {
	p := project{tree: t, test: makeTest(t)}
	switch {
	case t.holds("*.cc", "*.cpp"):
		p.language = "c++"
	case t.holds("*.c"):
		p.language = "c"
	case t.holds("*.py"):
		p.language = "python"
	}
	return p
}
