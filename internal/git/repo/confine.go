package repo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// execute runs a command, in a workspace under the yard's confinement.
func (g git) execute(cmd *exec.Cmd) error {
	if g.confine == nil {
		return cmd.Run()
	}
	writable := []string{g.dir}
	for _, variable := range g.env {
		if index, ok := strings.CutPrefix(variable, "GIT_INDEX_FILE="); ok {
			writable = append(writable, filepath.Dir(index))
		}
	}
	if err := g.confine(cmd, writable...); err != nil {
		return err
	}
	err := cmd.Run()
	// A filter may have left a link in the git folder's place, through which the caller would then write.
	if _, notLink := os.Readlink(g.gitDir); notLink == nil {
		_ = os.Remove(g.gitDir)
	}
	return err
}
