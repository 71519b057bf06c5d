// Package rig sets up a real yard for a test: a git repository, a private home
// and the built programs. The test drives it through `ry`, as a user would.
package rig

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/test/dolttest"
)

// Patience bounds every wait. It is generous, since only a failing test uses it up.
const Patience = 3 * time.Minute

// Finish is a script's ending: it writes a file named after the bead and completes it.
const Finish = `echo "$RY_BEAD_TITLE" > "$RY_BEAD.txt"; ry complete "$RY_BEAD" "did $RY_BEAD_TITLE"`

// Options describe a yard. The zero value has one track, whose tests pass and whose agent runs Finish.
type Options struct {
	// Agent is a shell script. It finds its prompt in the file $PROMPT, and each start is logged for Starts.
	Agent  string
	Test   string            // the track's test command; default true
	Tracks string            // YAML for the value of `tracks:`, in place of the one track "main"
	Config string            // more top-level YAML; an `agent:` here replaces the script
	Files  map[string]string // the first commit
	Branch string            // default main
	// Checkout lands in the checkout itself, not in a bare repository beside it.
	Checkout bool
	Env      []string
	// Embedded is for a test of the yard's own server, which it keeps even where RY_TEST_DOLT names another.
	Embedded bool
}

// Yard is one test's yard.
type Yard struct {
	T      testing.TB
	Dir    string // the checkout, where commands run and railyard.yaml is
	Repo   string // where work lands
	Shared string // a folder that scripts know as $SHARED
	Home   string // RY_HOME
	Branch string
	Env    []string
	Enter  []string // a command that runs every program somewhere else, such as in a namespace

	database string // on the external server, if that is used
	bin      string // the folder of the programs, unless they are the ones under test
}

// New makes a yard, which is stopped when the test ends.
func New(t testing.TB, o Options) *Yard {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	y := &Yard{
		T: t, Dir: filepath.Join(root, "checkout"), Repo: filepath.Join(root, "repo.git"),
		Shared: filepath.Join(root, "shared"), Home: filepath.Join(root, "state"), Branch: cmp.Or(o.Branch, "main"),
	}
	y.Env = append([]string{
		"PATH=" + dolttest.Bin() + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + filepath.Join(root, "home"), "RY_HOME=" + y.Home, "SHARED=" + y.Shared, "GIT_CONFIG_NOSYSTEM=1", "LANG=C.UTF-8",
		"GOCOVERDIR=" + os.Getenv("RY_TEST_COVERDIR"), "GORACE=" + os.Getenv("GORACE"),
	}, o.Env...)
	for _, dir := range []string{y.Dir, y.Shared, filepath.Join(root, "home")} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	if server, given := dolttest.External(); given && !o.Embedded {
		y.database, y.Env = store.NewID("test"), append(y.Env, embedded.EnvPassword+"="+server.Password)
	}
	y.makeRepo(o)
	y.Write(filepath.Join(y.Shared, "agent.sh"), `PROMPT="$SHARED/$RY_RUN.prompt"; cat > "$PROMPT"; echo "$RY_BEAD $RY_PHASE $RY_RUN" >> "$SHARED/starts"`+"\n"+cmp.Or(o.Agent, Finish)+"\n")
	y.Configure(o)
	t.Cleanup(y.cleanUp)
	return y
}

func (y *Yard) makeRepo(o Options) {
	y.Git("init", "-q", "-b", y.Branch)
	y.Write("README", "a test repository\n")
	for name, content := range o.Files {
		y.Write(name, content)
	}
	y.Commit("Start")
	if o.Checkout {
		y.Repo = y.Dir
		return
	}
	y.Git("clone", "-q", "--bare", ".", y.Repo)
	y.Git("remote", "add", "origin", y.Repo)
}

// Configure writes railyard.yaml.
func (y *Yard) Configure(o Options) {
	tracks := cmp.Or(o.Tracks, fmt.Sprintf("[{name: main, engine_slots: 5, test: %q}]", cmp.Or(o.Test, "true")))
	config := fmt.Sprintf("owner: tester\nrepo: %q\ntracks: %s\n%s\n", y.Repo, tracks, o.Config)
	if !strings.Contains("\n"+o.Config, "\nagent:") {
		config += `agent: {runtime: command, command: 'sh "$SHARED/agent.sh"'}` + "\n"
	}
	if server, _ := dolttest.External(); y.database != "" {
		config += fmt.Sprintf("dolt: {host: %q, port: %d, user: %q, database: %s, tls: false}\n", server.Host, server.Port, server.User, y.database)
	}
	y.Write("railyard.yaml", config)
}

func (y *Yard) cleanUp() {
	stopped := y.Try("stop", "--timeout", "0s")
	if y.T.Failed() {
		logs, _ := filepath.Glob(filepath.Join(y.Home, "*", "logs", "*"))
		for _, path := range logs {
			if text := y.Read(path); text != "" {
				y.T.Logf("%s:\n%s", filepath.Base(path), text[max(len(text)-3000, 0):])
			}
		}
	}
	require.Zero(y.T, stopped.Code, stopped.Stderr)
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Command prepares a program to run in the checkout, with the yard's environment alone.
func (y *Yard) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	if strings.HasPrefix(program, "ry") {
		program = filepath.Join(cmp.Or(y.bin, dolttest.Bin()), program)
	}
	argv := slices.Concat(y.Enter, []string{program}, args)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = y.Dir, y.Env, time.Second
	return cmd
}

// Exec runs a program to its end.
func (y *Yard) Exec(program string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := y.Command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState == nil {
		return Result{Stderr: err.Error(), Code: -1}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Try runs `ry`, whatever its exit code.
func (y *Yard) Try(args ...string) Result { return y.Exec("ry", args...) }

// Ry runs `ry`, which must succeed, and returns its output.
func (y *Yard) Ry(args ...string) string {
	y.T.Helper()
	return y.must("ry", args...)
}

// Git runs git in the checkout, which must succeed, and returns its trimmed output.
func (y *Yard) Git(args ...string) string {
	y.T.Helper()
	return strings.TrimSpace(y.must("git", args...))
}

func (y *Yard) must(program string, args ...string) string {
	y.T.Helper()
	r := y.Exec(program, args...)
	require.Zero(y.T, r.Code, "%s %q\n%s%s", program, args, r.Stdout, r.Stderr)
	return r.Stdout
}

// JSON runs `ry` with --json and decodes what it prints.
func JSON[T any](y *Yard, args ...string) (v T) {
	y.T.Helper()
	out := y.Ry(append(args, "--json")...)
	require.NoError(y.T, json.Unmarshal([]byte(out), &v), out)
	return v
}
