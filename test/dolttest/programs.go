package dolttest

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Bin is the folder of the programs under test. Unless RY_TEST_BIN names one, the programs are
// first built from the current source, so that no test runs a stale one.
func Bin() string {
	if dir := os.Getenv("RY_TEST_BIN"); dir != "" {
		return dir
	}
	dependOnSource()
	dir, err := built()
	if err != nil {
		log.Fatal("the programs under test could not be built: ", err)
	}
	return dir
}

// environment is the one that the tests began with. A test may change HOME or PATH, which Go needs.
var environment = os.Environ()

var goProgram, _ = exec.LookPath("go")

var built = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), ".tools", "test-bin")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// The tests of several packages start at once. The first builds, and the others find the programs up to date.
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command(goProgram, "build", "-buildvcs=false", "-tags=gms_pure_go,netgo,osusergo", "-ldflags=-s -w", "-o", dir, "./cmd/...")
	build.Dir, build.Env = Root(), environment
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return dir, nil
})

// dependOnSource makes the programs' source an input of the cached test result. Go records the
// folders that a test reads, but only once the tests have begun, which is when it parses the flags.
func dependOnSource() {
	if flag.Parsed() {
		readSource()
	}
}

var readSource = sync.OnceFunc(func() {
	for _, source := range []string{"go.mod", "cmd", "internal"} {
		_ = filepath.WalkDir(filepath.Join(Root(), source), func(string, fs.DirEntry, error) error { return nil })
	}
})

// Root is the project's folder. It is looked up only when asked for, since a test program also serves as a guard, which has no PATH.
func Root() string { return root() }

// startFolder is where the tests began. A test may change the working folder.
var startFolder, _ = os.Getwd()

var root = sync.OnceValue(func() string {
	ask := exec.Command(goProgram, "env", "GOMOD")
	ask.Dir, ask.Env = startFolder, environment
	module, err := ask.Output()
	if err != nil {
		log.Fatal("the project's folder is not known: ", err)
	}
	return filepath.Dir(strings.TrimSpace(string(module)))
})
