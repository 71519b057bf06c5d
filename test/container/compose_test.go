package main

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// The bead "slow" keeps its first agent busy. The suite waits, in each yardmaster's container, until the test lets it pass there.
const config = `
heartbeat: {interval: 500ms, stale: 8s}
workspaces: {push_every: 500ms}
agent:
  runtime: command
  command: |
    if [ "$RY_BEAD_TITLE" = slow ] && [ ! -e slow ]; then echo first half > slow; sleep 600; fi
    echo "done" >> "$RY_BEAD_TITLE"; ry complete "$RY_BEAD" "did $RY_BEAD_TITLE"
tracks:
  - name: main
    engine_slots: 2
    test: touch /tmp/testing; until [ -e /tmp/pass ]; do sleep 0.1; done
`

// process says where a yardmaster or an engine runs. A container's host name is the start of its id.
type process struct{ Host, Bead string }

type status struct {
	Yardmaster process
	Engines    []process
}

type bead struct {
	ID, Status, Branch string
	Attempts           int
}

func TestComposeLandsABacklogWhileContainersAreKilled(t *testing.T) {
	d := deploy(t, config)
	d.until("the dashboard's container can open the yard", func() bool {
		return slices.ContainsFunc(d.containers("dashboard"), func(id string) bool { return d.succeeds(id, "ry", "status") })
	})
	d.until("all have registered", func() bool { s := ry[status](d, "status"); return s.Yardmaster.Host != "" && len(s.Engines) == 2 })
	d.checkProbes()

	slow := ry[bead](d, "bead", "create", "--title", "slow")
	beads := []bead{slow, ry[bead](d, "bead", "create", "--title", "quick"), ry[bead](d, "bead", "create", "--title", "last", "--blocked-by", slow.ID)}
	d.until("the slow bead's checkpoint is pushed", func() bool {
		return must(t, d.repo, "git", "for-each-ref", "refs/heads/"+slow.Branch) != ""
	})
	before := ry[status](d, "status")
	leader := before.Yardmaster.Host
	busy := before.Engines[slices.IndexFunc(before.Engines, func(e process) bool { return e.Bead == slow.ID })].Host
	d.until("the leader is testing", func() bool { return d.succeeds(leader, "test", "-e", "/tmp/testing") })
	d.docker("kill", leader, busy)

	standbys := d.containers("yardmaster")
	require.Len(t, standbys, 1)
	d.docker("exec", standbys[0], "touch", "/tmp/pass")
	var ids []string
	for _, b := range beads {
		d.until(b.ID+" is done", func() bool { b = ry[bead](d, "bead", "show", b.ID); return b.Status == "done" })
		require.Zero(t, b.Attempts)
		ids = append(ids, b.ID)
	}
	require.ElementsMatch(t, ids, strings.Fields(must(t, d.repo, "git", "log", "--first-parent", "--format=%(trailers:key=Bead,valueonly)", "main")))
	require.Equal(t, "first half\ndone", must(t, d.repo, "git", "show", "main:slow"))
	require.Contains(t, ry[struct{ Diff string }](d, "bead", "show", slow.ID, "--diff").Diff, "+first half")

	// The killed containers come back with their old disks, and the database with its volume.
	d.docker("start", leader, busy)
	d.compose("restart", "dolt")
	d.until("the database is back", func() bool { return d.succeeds(leader, "ry", "status") })
	d.docker("exec", leader, "touch", "/tmp/pass")
	later := ry[bead](d, "bead", "create", "--title", "later")
	d.until("a later bead is done", func() bool { return ry[bead](d, "bead", "show", later.ID).Status == "done" })
	d.until("the dead engine is replaced", func() bool { return len(ry[status](d, "status").Engines) == 2 })

	answer, err := http.Get("http://" + d.compose("port", "dashboard", "8080") + "/api/status")
	require.NoError(t, err)
	defer answer.Body.Close()
	require.Equal(t, http.StatusUnauthorized, answer.StatusCode, "the published dashboard wants its token")
}

// checkProbes runs the commands of the Kubernetes probes in the containers that have the same part.
func (d deployment) checkProbes() {
	for service, manifest := range map[string]string{"yardmaster": "yardmaster", "engine-main": "engines", "dashboard": "dashboard"} {
		commands := probesIn(d.t, d.read("kubernetes/"+manifest+".yaml"))
		require.NotEmpty(d.t, commands, manifest)
		for _, container := range d.containers(service) {
			for _, command := range commands {
				d.until(service+" passes "+strings.Join(command, " "), func() bool { return d.succeeds(container, command...) })
			}
		}
		// The database's container has neither a heartbeat nor a dashboard, so there each probe must fail.
		for _, command := range commands {
			require.False(d.t, d.succeeds(d.containers("dolt")[0], command...), command)
		}
	}
}

func probesIn(t *testing.T, manifest string) (commands [][]string) {
	type probe struct{ Exec struct{ Command []string } }
	type container struct {
		Startup   probe `yaml:"startupProbe"`
		Readiness probe `yaml:"readinessProbe"`
		Liveness  probe `yaml:"livenessProbe"`
	}
	for documents := yaml.NewDecoder(strings.NewReader(manifest)); ; {
		var object struct {
			Spec struct {
				Template struct {
					Spec struct{ Containers []container }
				}
			}
		}
		err := documents.Decode(&object)
		if errors.Is(err, io.EOF) {
			return slices.DeleteFunc(commands, func(command []string) bool { return command == nil })
		}
		require.NoError(t, err)
		for _, c := range object.Spec.Template.Spec.Containers {
			commands = append(commands, c.Startup.Exec.Command, c.Readiness.Exec.Command, c.Liveness.Exec.Command)
		}
	}
}
