package detect

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// job is the commands that one CI job runs, in order.
type job []step

// step is one command of a CI job, without the && or ; around it.
type step struct{ dir, command string }

// otherCI are the files of CI services in which commands stand under one of scriptKeys, at any depth.
var (
	otherCI    = []string{".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml"}
	scriptKeys = []string{"install", "before_script", "script", "run", "command", "bash"}
)

// readCI returns the jobs that judge a change to the repository. A file that cannot be parsed has none.
func readCI(root tree) (jobs []job) {
	for _, file := range root.files {
		switch ext := path.Ext(file); {
		case path.Dir(file) == ".github/workflows" && (ext == ".yml" || ext == ".yaml"):
			jobs = append(jobs, githubJobs(root.read(file))...)
		case slices.Contains(otherCI, file):
			var top yaml.Node
			if yaml.Unmarshal([]byte(root.read(file)), &top) == nil {
				jobs = append(jobs, stepsOf(".", strings.Join(scriptsIn(&top, false), "\n")))
			}
		}
	}
	return jobs
}

// scriptsIn collects the text under scriptKeys. It does not follow aliases, since it meets their anchors anyway.
func scriptsIn(n *yaml.Node, isScript bool) (scripts []string) {
	if n.Kind == yaml.ScalarNode && isScript {
		return []string{n.Value + "\ncd -"}
	}
	for i, child := range n.Content {
		switch {
		case n.Kind != yaml.MappingNode:
			scripts = append(scripts, scriptsIn(child, isScript)...)
		case i%2 == 1:
			scripts = append(scripts, scriptsIn(child, slices.Contains(scriptKeys, n.Content[i-1].Value))...)
		}
	}
	return scripts
}

type githubRun struct {
	Dir string `yaml:"working-directory"`
}

type githubWorkflow struct {
	On       yaml.Node
	Defaults struct{ Run githubRun }
	Jobs     map[string]struct {
		Defaults struct{ Run githubRun }
		Strategy struct{ Matrix map[string][]string }
		MayFail  string `yaml:"continue-on-error"`
		Steps    []struct {
			Run     string
			Where   githubRun `yaml:",inline"`
			MayFail string    `yaml:"continue-on-error"`
		}
	}
}

func githubJobs(text string) (jobs []job) {
	var w githubWorkflow
	// A value of another shape than expected, such as a computed matrix, is passed over, and the rest is still read.
	_ = yaml.Unmarshal([]byte(text), &w)
	if !judgesChanges(w.On) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(w.Jobs)) {
		var steps job
		j := w.Jobs[name]
		for _, s := range j.Steps {
			if j.MayFail != "true" && s.MayFail != "true" {
				dir := path.Clean(cmp.Or(s.Where.Dir, j.Defaults.Run.Dir, w.Defaults.Run.Dir))
				steps = append(steps, stepsOf(dir, overMatrix(s.Run, j.Strategy.Matrix))...)
			}
		}
		jobs = append(jobs, steps)
	}
	return jobs
}

// judgesChanges tells a workflow for commits from one for releases or for the night.
func judgesChanges(on yaml.Node) bool {
	var filters struct {
		Push struct{ Branches, Tags yaml.Node }
	}
	_ = on.Decode(&filters) // a plain list of events has no filters
	tagsOnly := !filters.Push.Tags.IsZero() && filters.Push.Branches.IsZero()
	return slices.ContainsFunc(append(on.Content, &on), func(event *yaml.Node) bool {
		return slices.Contains([]string{"pull_request", "merge_group", "workflow_call"}, event.Value) || event.Value == "push" && !tagsOnly
	})
}

// overMatrix writes a script once for each value of the first matrix variable in it.
func overMatrix(script string, matrix map[string][]string) string {
	variable := regexp.MustCompile(`\$\{\{\s*matrix\.([\w-]+)\s*\}\}`).FindStringSubmatch(script)
	if variable == nil {
		return script
	}
	var all []string
	for _, value := range matrix[variable[1]] {
		all = append(all, strings.ReplaceAll(script, variable[0], value))
	}
	return strings.Join(all, "\n")
}

// stepsOf splits a script into commands, and follows its `cd`s. What comes after || runs only on failure, so it is dropped.
func stepsOf(start, script string) (steps job) {
	dir := start
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		line, fallback, _ := strings.Cut(line, "||")
		if strings.TrimSpace(fallback) == "true" {
			continue
		}
		for command := range strings.SplitSeq(strings.ReplaceAll(line, ";", "&&"), "&&") {
			words := strings.Fields(command)
			switch {
			case slices.Equal(words, []string{"cd", "-"}):
				dir = start
			case len(words) == 2 && words[0] == "cd":
				dir = path.Join(dir, words[1])
			case len(words) > 0:
				steps = append(steps, step{dir, strings.Join(words, " ")})
			}
		}
	}
	return steps
}

// ciCommands returns, for each CI job, the commands that it runs in the tree's folder.
func (t tree) ciCommands() (jobs [][]string) {
	for _, j := range t.ci {
		var commands []string
		for _, s := range j {
			if s.dir == t.dir {
				commands = append(commands, s.command)
			}
		}
		jobs = append(jobs, commands)
	}
	return jobs
}

// ciLinters returns, for each expression, the first command of CI that starts with it, can run as it stands, and rewrites no file.
func (t tree) ciLinters(expressions ...string) (linters []string) {
	commands := slices.Concat(t.ciCommands()...)
	for _, expression := range expressions {
		linter := regexp.MustCompile(`^` + expression + `( [\w ./=:,-]*)?$`)
		if i := slices.IndexFunc(commands, func(c string) bool { return linter.MatchString(c) && !rewrites(c) }); i >= 0 {
			linters = append(linters, commands[i])
		}
	}
	return linters
}

// rewrites reports whether a command changes the sources, or never ends.
func rewrites(command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		return slices.Contains([]string{"--fix", "--write", "--apply", "-w", "--watch"}, word)
	})
}

func chain(commands ...string) string { return strings.Join(commands, " && ") }
