package e2e

import (
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/ui/schedule"
	"railyard/test/rig"
)

// The stand-ins keep their state in $SHARED, and fail where it holds a file named after them.
var standIns = map[string]string{
	"crontab": `[ ! -e "$SHARED/crontab-fails" ] || { echo "crontab: permission denied" >&2; exit 1; }
		if [ "$1" = - ]; then cat > "$SHARED/crontab"; else cat "$SHARED/crontab" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; }; fi`,
	"systemctl": `[ ! -e "$SHARED/systemctl-fails" ] || { echo "Failed to connect to bus" >&2; exit 1; }; echo "$*" >> "$SHARED/calls"`,
	"launchctl": `[ ! -e "$SHARED/launchctl-fails" ] || exit 5; [ "$1" != print ] || exit 113; echo "$1" >> "$SHARED/calls"`,
}

// scheduledYard has stand-ins first on its PATH, in a folder whose name needs every kind of quoting.
func scheduledYard(t *testing.T) (y *rig.Yard, tools string) {
	y = rig.New(t, rig.Options{
		Config: "agent: {runtime: command, command: only-on-my-path}", Env: []string{"GH_TOKEN=not-for-the-job", "CLAUDE_CODE_USE_BEDROCK=1"},
		Embedded: true, // a job is not given RY_DOLT_PASSWORD
	})
	tools = filepath.Join(y.Shared, `it's 100% \\% "$odd" & <so> on`)
	for name, script := range standIns {
		y.Write(filepath.Join(tools, name), "#!/bin/sh\n"+script+"\n")
	}
	y.Write(filepath.Join(tools, "only-on-my-path"), "#!/bin/sh\n"+rig.Finish+"\n")
	git := filepath.Dir(strings.TrimSpace(y.Exec("sh", "-c", "command -v git").Stdout))
	y.Env = append(y.Env, "PATH="+strings.Join([]string{tools, "relative", "/no/such/folder", git, "/usr/bin", "/bin", tools}, ":"))
	return y, tools
}

func TestTheCronLineLandsABeadFromABareEnvironment(t *testing.T) {
	t.Parallel()
	y, _ := scheduledYard(t)
	table := filepath.Join(y.Shared, "crontab")
	id := y.Create("by night")
	line := y.Ry("schedule", "install", "--with", "cron", "--print")
	require.NoFileExists(t, table)
	require.NotContains(t, line, "not-for-the-job")
	require.Contains(t, line, " CLAUDE_CODE_USE_BEDROCK='1' ")
	require.Contains(t, y.Ry("schedule", "install", "--with", "CRON", "--every", "6h"), "GH_TOKEN is set in this shell")

	const theirs = "MAILTO=me\n0 3 * * * backup # railyard"
	y.Write(table, y.Read(table)+theirs)
	y.Ry("schedule", "install", "--with", "cron")
	require.Equal(t, theirs+"\n"+line, y.Read(table))

	command, everyFive := strings.CutPrefix(line, "*/5 * * * * ")
	require.True(t, everyFive, line)
	require.NotRegexp(t, `[^\\]%|\\\\`, command, "cron would cut or change the command")
	cron := y.Command(context.Background(), "/bin/sh", "-c", strings.ReplaceAll(command, `\%`, "%"))
	cron.Dir, cron.Env = "/", []string{"PATH=/usr/bin:/bin", "GOCOVERDIR=" + os.Getenv("RY_TEST_COVERDIR")}
	require.NoError(t, cron.Run())
	require.Equal(t, []string{id}, y.Landings())
	logs, _ := filepath.Glob(filepath.Join(y.Home, "*", "logs", "schedule.log"))
	require.Contains(t, y.Read(logs[0]), "Landed 1 bead")
	require.NoError(t, os.Truncate(logs[0], 5<<20))
	y.Ry("work")
	require.NoFileExists(t, logs[0], "a full log is set aside")
	require.FileExists(t, logs[0]+".1")

	y.Signal("crontab-fails")
	require.Contains(t, y.Exits(1, "schedule", "install", "--with", "cron"), "permission denied")
	require.Contains(t, y.Exits(1, "schedule", "remove"), "permission denied")
	require.NoError(t, os.Remove(table+"-fails"))
	require.Contains(t, y.Ry("schedule", "remove"), "Removed the cron job")
	require.Equal(t, theirs+"\n", y.Read(table))
	require.Contains(t, y.Ry("schedule", "remove"), "No job")
}

func TestOneSchedulerHasTheJobAtATime(t *testing.T) {
	t.Parallel()
	y, tools := scheduledYard(t)
	install := func(flags ...string) schedule.Plan {
		return rig.JSON[schedule.Plan](y, append([]string{"schedule", "install", "--engines", "2", "--limit", "9"}, flags...)...)
	}
	calls := func() string {
		defer y.Write(filepath.Join(y.Shared, "calls"), "")
		return y.Read(filepath.Join(y.Shared, "calls"))
	}

	timer := install("--with", "systemd", "--every", "10m")
	require.Contains(t, calls(), "--user daemon-reload\n--user enable "+timer.Name+".timer\n--user restart "+timer.Name+".timer\n")
	require.Contains(t, y.Read(timer.Files[0].Path), `/it's 100%% \\\\%% \"$odd\" & <so> on:`)
	require.Contains(t, y.Read(timer.Files[1].Path), "OnUnitInactiveSec=600\n")
	require.Contains(t, y.Ry("schedule", "install", "--with", "systemd", "--print"), "# "+timer.Files[1].Path)

	agent := install("--with", "launchd")
	require.Contains(t, calls(), "bootout\nbootstrap\n--user disable --now "+timer.Name+".timer\n")
	require.NoFileExists(t, timer.Files[0].Path)
	var plist struct {
		Argv []string `xml:"dict>array>string"`
		Env  []string `xml:"dict>dict>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(y.Read(agent.Files[0].Path)), &plist))
	require.Equal(t, []string{"work", "--engines", "2", "--limit", "9", "--config", filepath.Join(y.Dir, "railyard.yaml")}, plist.Argv[1:])
	path := filepath.SplitList(plist.Env[0])
	require.Equal(t, []string{filepath.Dir(plist.Argv[0]), tools}, path[:2])
	require.NotContains(t, path[2:], tools)
	require.NotContains(t, path, "relative")

	require.Contains(t, y.Ry("schedule", "remove", "--json"), `["launchd"]`)
	require.NoFileExists(t, agent.Files[0].Path)

	y.Signal("systemctl-fails")
	y.Signal("launchctl-fails")
	require.Contains(t, y.Exits(1, "schedule", "install", "--with", "systemd"), "Failed to connect to bus")
	require.Contains(t, y.Exits(1, "schedule", "install", "--with", "launchd"), "exit status 5")
	require.NoFileExists(t, timer.Files[0].Path)
	require.NoFileExists(t, agent.Files[0].Path)
	require.NotEqual(t, schedule.Systemd, install("--print").Scheduler)
	require.Contains(t, y.Exits(2, "schedule", "install", "--with", "corn"), "cron")
	y.Exits(2, "schedule", "install", "--config", "nowhere.yaml")
}
