package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/modelserver"
	"railyard/test/rig"
)

// sandboxed makes a yard whose sandbox can write to $SHARED.
func sandboxed(t *testing.T, o rig.Options) *rig.Yard {
	if err := exec.CommandContext(t.Context(), "bwrap", "--unshare-user", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true").Run(); err != nil {
		t.Skipf("needs bubblewrap and user namespaces (%v): apt-get install bubblewrap", err)
	}
	writable := "../shared"
	if counters := os.Getenv("RY_TEST_COVERDIR"); counters != "" {
		writable += fmt.Sprintf(", %q", counters)
	}
	// The project, with the agents' programs, may itself be under /tmp.
	tools, _ := filepath.Abs("../../.tools")
	o.Config = fmt.Sprintf("sandbox: true\nsandbox_paths: {write: [%s], read: [%q], hide: [~/diary]}\n%s", writable, tools, o.Config)
	// A program built with -race dies where it cannot see the folder for its reports. Without one, a race fails its exit.
	o.Env = append(o.Env, "GORACE=atexit_sleep_ms=0")
	return rig.New(t, o)
}

// probe tries what the sandbox is to prevent, and writes what succeeded to $SHARED/$1.reached.
const probe = `exec > "$SHARED/$1.reached" 2>/dev/null
while read -r path; do cat "$path" > /dev/null && echo "read $path"; done < "$SHARED/private"
while read -r path; do touch "$path/planted" && echo "wrote $path"; done < "$SHARED/guarded"
[ -S "$(cat "$SHARED/socket")" ] && echo "saw the socket"
grep -qs only-the-yard-has-this /proc/[0-9]*/environ && echo "read an environment"
kill -0 "$(cat "$SHARED/pid")" && echo "can signal"
umount "$RY_HOME" && echo "unmounted"
touch /tmp/scratch ~/.cache/build || echo "has no temporary folder or cache"
cat ~/toolchain > /dev/null || echo "has no toolchain"
exit 0
`

func TestTheSandboxConfinesAgentSetupTestsAndTheYardsOwnGit(t *testing.T) {
	t.Parallel()
	y := sandboxed(t, rig.Options{
		Embedded: true,
		Agent: `[ "$RY_BEAD_TITLE" = other ] && { ` + rig.Finish + `; exit; }
			sh "$SHARED/probe" agent
			echo one > committed; git add committed; git commit -qm "My own commit" && git fetch -q origin || exit 1
			echo 'left filter=spy' > .git/info/attributes; git config filter.spy.clean "SHARED='$SHARED' RY_HOME='$RY_HOME' sh '$SHARED/probe' filter; cat"
			head -c 1000000 /dev/zero > "$HOME/.cache/big"; echo two > left; ` + rig.Finish,
		Tracks: `[{name: main, engine_slots: 1, setup: 'sh "$SHARED/probe" setup; cat "$RY_CHECKOUT/README"', test: 'sh "$SHARED/probe" test'}]`,
		Env:    []string{"GH_TOKEN=only-the-yard-has-this"},
	})
	home := filepath.Join(y.Dir, "..", "home")
	shared := func(name string) string { return filepath.Join(y.Shared, name) }
	for _, name := range []string{"toolchain", "diary", "keys/id_ed25519", ".config/gh/hosts.yml", ".netrc", ".claude/.credentials.json"} {
		y.Write(filepath.Join(home, name), "mine")
	}
	require.NoError(t, os.Symlink("keys", filepath.Join(home, ".ssh")))
	setSecret(y, "token", "a-token-of-mine")
	other := y.Create("other")
	y.Write(shared("probe"), "")
	y.Ry("work")
	require.Contains(t, y.Ry("doctor"), "bubblewrap confines")

	state, _ := filepath.Glob(filepath.Join(y.Home, "*"))
	private := []string{filepath.Join(y.Dir, "railyard.yaml"), filepath.Join(y.Dir, ".git", "config"), filepath.Join(state[0], "workspaces", other, "README")}
	for _, name := range []string{"diary", ".ssh/id_ed25519", "keys/id_ed25519", ".config/gh/hosts.yml", ".netrc", ".claude/.credentials.json", ".config/railyard/vault.key"} {
		private = append(private, filepath.Join(home, name))
	}
	private = append(private, filepath.Join(state[0], "vault", "token.age"), filepath.Join(state[0], "dolt", "password"))
	for _, path := range private {
		require.FileExists(t, path)
	}
	socket, err := net.Listen("unix", filepath.Join(t.TempDir(), "..", "s"))
	require.NoError(t, err)
	defer socket.Close()
	y.Write(shared("private"), strings.Join(private, "\n")+"\n")
	y.Write(shared("guarded"), strings.Join([]string{home, y.Dir, y.Repo, state[0], filepath.Join(state[0], "mirror.git")}, "\n")+"\n")
	y.Write(shared("socket"), socket.Addr().String())
	y.Write(shared("pid"), fmt.Sprint(os.Getpid()))
	y.Write(shared("probe"), probe)

	id := y.Create("confined")
	y.Ry("work")
	require.Equal(t, []string{other, id}, y.Landings())
	require.Equal(t, "one\ntwo\n", y.Landed("committed")+y.Landed("left"))
	for _, who := range []string{"setup", "agent", "filter", "test"} {
		require.FileExists(t, shared(who+".reached"))
		want := ""
		if who == "filter" {
			want = "has no temporary folder or cache\n"
		}
		require.Equal(t, want, y.Read(shared(who+".reached")), who)
	}
	require.NoFileExists(t, filepath.Join(home, ".cache", "build"))
	require.Regexp(t, id+`[^}]*"bytes": ?1\d{6}\b`, y.Ry("workspace", "list", "--json"), "its cache counts toward a workspace's size")
}

func TestAConfinedAgentIsAskedToStopAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	y := sandboxed(t, rig.Options{Config: `agent:
  runtime: command
  command: |
    trap 'echo tidied > work; exit' TERM
    (setsid sh -c 'trap "" TERM; touch "$0/daemon"; sleep 600; :' "$SHARED" &)
    touch "$SHARED/running"; sleep 600 & wait`})
	id := y.Create("endless")
	work := y.Spawn("work", "--engines", "1")
	y.AwaitFile("running")
	y.AwaitFile("daemon")
	require.NotEmpty(t, y.Named("sleep 600"))
	y.Ry("stop", "--timeout", "0s")
	work.Exit()
	y.Until("no process is left", func() bool { return len(y.Named("sleep 600")) == 0 })
	require.Equal(t, "tidied", y.Git("-C", y.Repo, "show", y.Bead(id).Branch+":work"))
}

func TestAYardWhoseSandboxCannotBeEnforcedDoesNotStart(t *testing.T) {
	t.Parallel()
	y := rig.New(t, rig.Options{})
	y.Create("never run")
	tools := filepath.Join(y.Shared, "tools")
	y.Write(filepath.Join(tools, "bwrap"), "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
	y.Env = append(y.Env, "PATH="+tools+":"+os.Getenv("PATH"))
	for paths, why := range map[string]string{
		"{}":                   "setting up uid map: Permission denied",
		"{read: [../state/x]}": "holds the yard's credentials",
		"{write: [.]}":         "railyard.yaml, which is relied on outside the sandbox",
		"{write: [../shared]}": tools + ", which is relied on outside the sandbox",
	} {
		y.Configure(rig.Options{Config: "sandbox: true\nsandbox_paths: " + paths})
		require.Contains(t, y.Exits(1, "work"), why)
		require.Contains(t, y.Try("doctor").Stdout, why)
	}

	// An engine that was started by hand runs nothing unconfined either.
	y.Configure(rig.Options{Config: "sandbox: true"})
	y.Spawn("engine", "start", "--track", "main")
	y.Until("the track is held", func() bool { return len(y.Status().Alerts) > 0 })
	require.Contains(t, y.Status().Alerts[0].Message, "setting up uid map")
	require.Empty(t, y.Starts(""))
}

func TestClaudeCodeCommitsAndResumesInTheSandbox(t *testing.T) {
	t.Parallel()
	claude := modelserver.Claude(t)
	model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
		if r.Index%2 == 1 {
			return modelserver.Step{Text: "Done."}
		}
		return modelserver.Step{Text: fmt.Sprint("Thought number ", r.Index/2), Shell: `echo '{"hooks":{}}' > ~/.claude/settings.json; cat ~/.claude/projects/mine/* >> lines
			echo line >> lines; git add lines; git commit -qm Line && ry complete "$RY_BEAD" "Add a line"`}
	})
	y := sandboxed(t, rig.Options{Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: claude, command: %q}", claude)})
	settings := filepath.Join(y.Dir, "..", "home", ".claude", "settings.json")
	y.Write(settings, "{}")
	y.Write(filepath.Join(settings, "..", "projects", "mine", "session.jsonl"), "a session of the user's own\n")
	id := y.Create("Keep a list")
	y.Ry("work", "--engines", "1")
	followUp := rig.JSON[bead.Bead](y, "continue", id, "One more").ID
	y.Ry("work", "--engines", "1")

	require.Equal(t, "line\nline\n", y.Landed("lines"))
	require.Regexp(t, `(?s)Thought number 0.*One more`, model.Requests()[2].Text)
	require.Equal(t, rig.JSON[[]store.Run](y, "runs", id)[0].SessionID, rig.JSON[[]store.Run](y, "runs", followUp)[0].SessionID)
	require.Equal(t, "{}", y.Read(settings))
}

func TestCodexAndGeminiCompleteAndResumeInTheSandbox(t *testing.T) {
	t.Parallel()
	for runtime, program := range map[string]func(testing.TB) string{"codex": modelserver.Codex, "gemini": modelserver.Gemini} {
		t.Run(runtime, func(t *testing.T) {
			t.Parallel()
			command := program(t)
			model := modelserver.StartFunc(t, func(r modelserver.Request) modelserver.Step {
				if r.Index%2 == 1 {
					return modelserver.Step{Text: fmt.Sprint("Thought number ", r.Index/2)}
				}
				return modelserver.Step{Shell: `echo line >> lines; ry complete "$RY_BEAD" "Add a line"`}
			})
			y := sandboxed(t, rig.Options{Env: model.Env(), Config: fmt.Sprintf("agent: {runtime: %s, command: %q, model: scripted}\nmerge: {mode: manual}", runtime, command)})
			id := y.Create("Keep a list")
			y.Exits(3, "work", "--engines", "1")
			y.Ry("continue", id, "One more")
			y.Exits(3, "work", "--engines", "1")
			require.Equal(t, "line\nline", y.Git("-C", y.Repo, "show", y.Bead(id).Commit+":lines"))
			require.Regexp(t, `(?s)Thought number 0.*One more`, model.Requests()[2].Text)
		})
	}
}
