package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

const fleetConfig = `owner: tester
repo: https://git.example.invalid/shop.git
orchestrator: kubernetes
tracks: [{name: api, language: go, engine_slots: 6}, {name: Web_UI, language: react, engine_slots: 3}]
`

// rendered renders the fleet's deployment, and returns the paths of its certificate and key.
func rendered(y *rig.Yard) (cert, key string) {
	y.Write("fleet.yaml", fleetConfig)
	require.Contains(y.T, y.Ry("deploy", "render", "--config", "fleet.yaml", "--out", "out"), "kubectl apply -k")
	return filepath.Join(y.Dir, "out/secrets/dolt.crt"), filepath.Join(y.Dir, "out/secrets/dolt.key")
}

func TestTheManifestsApplyAndScaleOnARealAPIServer(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("heavy: run without -short")
	}
	y := rig.New(t, rig.Options{})
	cert, key := rendered(y)
	fleet := func(code int, args ...string) string { return y.Exits(code, append(args, "--config", "fleet.yaml")...) }
	y.Env = append(y.Env, "PATH="+y.Shared)
	require.Contains(t, fleet(1, "stop"), "kubectl is not installed")
	require.Contains(t, fleet(1, "start"), "kubectl is not installed")
	kubectl := y.StartKubernetes(cert, key)
	replicas := func() string {
		return kubectl("-n", "railyard-tester", "get", "deployments", "-o", "jsonpath={range .items[*]}{.metadata.name}={.spec.replicas} {end}")
	}
	require.Contains(t, fleet(1, "engine", "scale", "--count", "1"), "has been applied")

	// A warning would say that the namespace's security standard refuses the pods.
	kubectl("apply", "-f", "out/kubernetes/namespace.yaml")
	kubectl("label", "namespace", "railyard-tester", "pod-security.kubernetes.io/warn=restricted")
	kubectl("apply", "-k", "out", "--validate=strict", "--warnings-as-errors")
	require.Regexp(t, `^dashboard=1 engine-api=6 engine-web-ui-\w{6}=3 yardmaster=2 $`, replicas())
	secrets := kubectl("-n", "railyard-tester", "get", "secrets", "-o", "name")
	for _, used := range strings.Fields(kubectl("-n", "railyard-tester", "get", "deployments,statefulsets", "-o", "jsonpath={..secretRef.name} {..secret.name} {..secretName}")) {
		require.Contains(t, secrets, "secret/"+used+"\n")
	}

	// From here on it has only the dashboard's rights.
	y.Write("fleet.yaml", fleetConfig+"kubernetes: {context: dashboard}")
	require.Contains(t, fleet(0, "engine", "scale", "--track", "api", "--count", "2"), "Web_UI 3 · api 2")
	require.Contains(t, fleet(2, "engine", "scale", "--track", "api", "--count", "7"), "engine_slots")
	require.Regexp(t, `api=2 .*=3 yardmaster=2`, replicas())
	require.Contains(t, fleet(0, "stop"), "5 engines")
	require.Regexp(t, `dashboard=1 engine-api=0 .*=0 yardmaster=0`, replicas())
	require.Contains(t, fleet(2, "start", "--base", "try"), "do not apply in Kubernetes")
	fleet(0, "start", "--engines", "3")
	require.Regexp(t, `api=2 .*=1 yardmaster=2`, replicas())
	require.Contains(t, fleet(2, "status"), "database is in Kubernetes")
}

func TestDoltServesOverTLSAndAnEngineDrainsOnSIGTERM(t *testing.T) {
	t.Parallel()
	alive := filepath.Join(t.TempDir(), "alive")
	options := rig.Options{Agent: `: > "$SHARED/running"; ` + rig.Await("finish") + rig.Finish, Env: []string{"RY_DOLT_PASSWORD=made-up", "RY_ALIVE_FILE=" + alive}, Embedded: true}
	y := rig.New(t, options)
	cert, key := rendered(y)
	port := y.FreePort()
	y.Serve("ry-dolt", "--dir", filepath.Join(y.Shared, "dolt"), fmt.Sprint("--port=", port), "--idle=0", "--tls-cert", cert, "--tls-key", key)
	connect := func(settings string) {
		options.Config = fmt.Sprintf("dolt: {port: %d, %s}", port, settings)
		y.Configure(options)
	}
	// The server ends before the yard is stopped.
	t.Cleanup(func() { y.Configure(rig.Options{}) })
	connect("ca_file: out/secrets/dolt.crt")
	y.Until("Dolt answers", func() bool { return y.Try("db", "init").Code == 0 })
	for settings, want := range map[string]string{
		"tls: true": "certificate is not trusted", "tls: false": "must use SSL/TLS", "ca_file: README": "holds no certificate", "ca_file: none": "cannot read it",
	} {
		connect(settings)
		require.Contains(t, y.Try("status").Stderr, want)
	}

	connect("ca_file: out/secrets/dolt.crt")
	first, second := y.Create("first"), y.Create("second")
	engine := y.Spawn("engine", "start", "--drain", "1h")
	y.AwaitFile("running")
	require.FileExists(t, alive)
	require.NoError(t, engine.Process.Signal(syscall.SIGTERM))
	y.AwaitEngineStatus(y.Bead(first).Assignee, store.Draining)
	y.Signal("finish")
	require.Zero(t, engine.Exit())
	y.RequireBead(first, bead.Merging, 0)
	require.Empty(t, y.Starts(second))
}
