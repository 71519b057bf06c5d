package doctor

import (
	"context"
	"os/exec"

	"railyard/internal/git/repo"
	"railyard/internal/sys/programs"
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
