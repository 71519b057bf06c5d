package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"

	"railyard/test/dolttest"
)

var buildingRelease sync.Mutex

// Release returns the same yard as the programs of an earlier release see it. They are built from the project's git history.
func (y *Yard) Release(commit string) *Yard {
	y.T.Helper()
	if exec.Command("git", "-C", dolttest.Root(), "cat-file", "-e", commit).Run() != nil {
		y.T.Skipf("the git history lacks the release %s", commit)
	}
	buildingRelease.Lock()
	defer buildingRelease.Unlock()
	out, err := exec.Command(filepath.Join(dolttest.Root(), "scripts", "build-release.sh"), commit).CombinedOutput()
	require.NoError(y.T, err, "%s", out)
	earlier := *y
	earlier.bin = filepath.Join(dolttest.Root(), ".tools", "releases", commit)
	earlier.Env = append(slices.Clone(y.Env), "PATH="+earlier.bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return &earlier
}
