package doctor

import (
	"context"
	"os"
	"os/exec"

	"railyard/internal/agent"
	"railyard/internal/ops"
	"railyard/internal/proc"
	"railyard/internal/programs"
	"railyard/internal/repo"
	"railyard/internal/yard"
)

func (e *exam) git(ctx context.Context) {
	version, err := repo.CheckGit(ctx)
	e.judge("git", err, "%s", version)
}

func (e *exam) tmux() {
	if path, err := exec.LookPath("tmux"); err == nil {
		e.note("tmux", OK, "%s", path)
	} else {
		e.note("tmux", Warning, "not found; `ry start` needs it, and `ry work` does not")
	}
}

func (e *exam) programs() {
	for _, name := range []string{"ry", "ry-engine", "ry-yardmaster", "ry-dispatch", "ry-dolt"} {
		path, err := programs.Find(name)
		e.judge(name, err, "%s", path)
	}
	if path, err := programs.Find("ry-web"); err == nil {
		e.note("ry-web", OK, "%s", path)
	} else {
		e.note("ry-web", Warning, "only the dashboard needs it: %v", err)
	}
}

// agents looks each program up and never runs it, which could cost money.
func (e *exam) agents(y *yard.Yard) {
	c := y.Config()
	seen := map[string]bool{}
	for _, a := range ops.Agents(c) {
		program := agent.Program(agent.Runtime(a.Runtime), a.Command)
		if seen[program] {
			continue
		}
		seen[program] = true
		if path, err := proc.LookPath(program, c.Dir(), os.Environ()); err == nil {
			e.note("agent", OK, "runtime %s uses %s", a.Runtime, path)
		} else {
			e.note("agent", Failed, "the program %q was not found; install it, or set agent.command", program)
		}
	}
	for _, b := range ops.Billings(y) {
		if b.Unpayable {
			e.note("billing", Warning, "%s", b.Message)
		} else {
			e.note("billing", OK, "%s", b.Message)
		}
	}
}
