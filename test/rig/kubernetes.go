package rig

import (
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"railyard/test/dolttest"
)

// FreePort is a loopback port on which nothing listens.
func (y *Yard) FreePort() int {
	y.T.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(y.T, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Serve runs a program until the test ends.
func (y *Yard) Serve(program string, args ...string) {
	y.T.Helper()
	log, err := os.CreateTemp(y.Shared, "server")
	require.NoError(y.T, err)
	defer log.Close()
	cmd := y.Command(y.T.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(y.T, cmd.Start())
	y.T.Cleanup(func() {
		_ = cmd.Wait()
		if y.T.Failed() {
			text := y.Read(log.Name())
			y.T.Logf("%s:\n%s", program, text[max(len(text)-3000, 0):])
		}
	})
}

// StartKubernetes runs a real API server on loopback, with a certificate that is good for it, and points
// the yard's kubectl at it. No pod runs there. The function that it returns runs kubectl.
func (y *Yard) StartKubernetes(cert, key string) func(args ...string) string {
	y.T.Helper()
	bin := filepath.Join(dolttest.Root(), ".tools", "kubernetes", "bin")
	if _, err := os.Stat(filepath.Join(bin, "kube-apiserver")); err != nil {
		y.T.Skip("needs a Kubernetes API server: install micromamba, and run `make test`")
	}
	shared := func(name string) string { return filepath.Join(y.Shared, name) }
	etcd, port := fmt.Sprint("http://127.0.0.1:", y.FreePort()), y.FreePort()
	y.Serve(filepath.Join(bin, "etcd"), "--data-dir", shared("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", "http://127.0.0.1:0")
	y.Write(shared("tokens"), "made-up,tester,1,system:masters\n")
	y.Serve(filepath.Join(bin, "kube-apiserver"), "--etcd-servers", etcd, "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file", cert, "--tls-private-key-file", key, "--token-auth-file", shared("tokens"), "--authorization-mode=RBAC",
		"--service-account-issuer=test", "--service-account-key-file", cert, "--service-account-signing-key-file", key)
	y.Write(shared("kubeconfig"), fmt.Sprintf(`
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: %q}}]
users: [{name: admin, user: {token: made-up}}, {name: dashboard, user: {token: made-up, as: "system:serviceaccount:railyard-tester:dashboard"}}]
contexts: [{name: admin, context: {cluster: test, user: admin}}, {name: dashboard, context: {cluster: test, user: dashboard}}]
current-context: admin`, port, cert))
	y.Env = append(y.Env, "KUBECONFIG="+shared("kubeconfig"), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	kubectl := filepath.Join(bin, "kubectl")
	y.Until("the API server is ready", func() bool { return y.Exec(kubectl, "get", "--raw", "/readyz").Code == 0 })
	return func(args ...string) string {
		y.T.Helper()
		return y.must(kubectl, args...)
	}
}
