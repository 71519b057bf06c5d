package detect

import (
	"regexp"
	"strings"
)

// pythonProject gives each workspace an environment of its own. In a shared one,
// an editable install would make the tests import the user's checkout.
func pythonProject(t tree) project {
	p := project{language: "python", litter: "__pycache__", workspace: true}
	pyproject := t.read("pyproject.toml")
	python, withPytest := ".venv/bin/python", ".venv/bin/python"
	switch {
	case t.has("uv.lock"):
		p.setup = "uv sync --frozen --all-extras"
		python, withPytest = "uv run --frozen python", "uv run --frozen --with pytest python"
		p.check = chain(pythonLinters(t, `uv run( --[a-z-]+)* `)...)
	case t.has("poetry.lock"):
		p.setup = "poetry install"
		python, withPytest = "poetry run python", "poetry run python"
		p.check = chain(pythonLinters(t, "poetry run ")...)
	default:
		p.setup = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -q " + pipArguments(t, pyproject)
	}
	switch {
	case t.has("manage.py") && !t.has("pytest.ini") && !strings.Contains(pyproject, "pytest"):
		p.test = python + " manage.py test"
	case t.holds("test_*.py", "*_test.py"):
		p.test = withPytest + " -m pytest"
	}
	return p
}

// pythonLinters returns those that CI runs from the project's own environment. Any other may not be installed here.
func pythonLinters(t tree, run string) []string {
	return t.ciLinters(run+"ruff check", run+`(ruff format|black)[\w ./-]* --check`, run+"flake8", run+"mypy")
}

func pipArguments(t tree, pyproject string) string {
	args := []string{"pytest"}
	for _, file := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt"} {
		if t.has(file) {
			args = append(args, "-r", file)
		}
	}
	if t.has("setup.py") || strings.Contains(pyproject, "[build-system]") || strings.Contains(pyproject, "[project]") {
		target := "."
		_, extras, _ := strings.Cut(pyproject, "[project.optional-dependencies]")
		if extra := regexp.MustCompile(`(?m)^(tests?|testing|dev) *=`).FindStringSubmatch(extras); extra != nil {
			target = "'.[" + extra[1] + "]'"
		}
		args = append(args, "-e", target)
	}
	return strings.Join(args, " ")
}
