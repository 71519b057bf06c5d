package doctor

import (
	"context"
	"os"
	"os/exec"

	"railyard/internal/git/repo"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/programs"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

func (e *checkup) git(ctx context.Context) {
	version, err := repo.CheckGit(ctx)
	e.judge("git", err, "%s", version)
}

func (e *checkup) tmux() {
	if path, err := exec.LookPath("tmux"); err == nil {
		e.note("tmux", OK, "%s", path)
	} else {
		e.note("tmux", Warning, "not found; `ry start` needs it, and `ry work` does not")
	}
}

func (e *checkup) programs() {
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
func (e *checkup) agents(y *yard.Yard) {
	c := y.Config()
	seen := map[string]bool{}
	for _, a := range ops.Agents(c) {
		program := a.Runtime.Profile().Program(a.Command)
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
