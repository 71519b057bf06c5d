package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds every wait. It is generous, since only a failing test uses it up.
const patience = 3 * time.Minute

// gitHost is a name that httptest's certificate covers. The containers resolve it to this machine.
const gitHost = "git.example.com"

// deployment is what `ry deploy render` writes, running under Compose, beside a git server that wants a login.
type deployment struct {
	t    *testing.T
	dir  string // the rendered folder
	repo string // the bare repository behind the git server
}

// deploy starts a yard with a config that lacks only `owner` and `repo`.
func deploy(t *testing.T, config string) deployment {
	root, id := t.TempDir(), strings.ToLower(rand.Text()[:8])
	d := deployment{t, filepath.Join(root, "deploy"), filepath.Join(root, "shop.git")}
	must(t, root, "sh", "-ec", `git init -qb main checkout; cd checkout
		git -c user.name=tester -c user.email=tester@example.invalid commit -q --allow-empty -m Start
		git clone -q --bare . ../shop.git`)
	server, password := serveGit(t, root)
	checkout, image := filepath.Join(root, "checkout"), "railyard-test:"+id
	write(t, filepath.Join(checkout, "railyard.yaml"), fmt.Sprintf("owner: %s\nrepo: https://%s:%d/shop.git\n%s", id, gitHost, server.Listener.Addr().(*net.TCPAddr).Port, config))
	must(t, checkout, "env", "RY_HOME="+root, filepath.Join(os.Getenv("RY_TEST_BIN"), "ry"), "deploy", "render", "--image", image, "--out", d.dir)
	write(t, filepath.Join(d.dir, "secrets/git-credentials"), "username=yard\npassword="+password+"\n")
	write(t, filepath.Join(d.dir, "compose.override.yaml"), `services:
  yardmaster: {extra_hosts: &git ["`+gitHost+`:host-gateway"]}
  engine-main: {extra_hosts: *git}
  dashboard: {extra_hosts: *git, ports: !override ["127.0.0.1::8080"]}
`)
	buildImage(t, image, d.read("Dockerfile"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(d.compose("logs", "--tail=40"))
		}
		d.compose("down", "--volumes", "--timeout=0")
	})
	d.compose("up", "--detach")
	return d
}

// serveGit serves the repositories in a folder over HTTPS, at the address that containers have for this machine.
func serveGit(t *testing.T, dir string) (*httptest.Server, string) {
	password := rand.Text()
	backend := &cgi.Handler{
		Path: filepath.Join(must(t, dir, "git", "--exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=yard"},
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	require.NoError(t, server.Listener.Close())
	bridge := must(t, dir, "docker", "network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Subnet}}")
	var err error
	server.Listener, err = net.Listen("tcp", net.JoinHostPort(ownAddressIn(t, bridge), "0"))
	require.NoError(t, err)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, password
}

func ownAddressIn(t *testing.T, subnet string) string {
	_, network, err := net.ParseCIDR(subnet)
	require.NoError(t, err)
	addresses, err := net.InterfaceAddrs()
	require.NoError(t, err)
	for _, address := range addresses {
		if own, ok := address.(*net.IPNet); ok && network.Contains(own.IP) {
			return own.IP.String()
		}
	}
	require.FailNow(t, "the Docker engine must run on this machine, since its containers reach a server of the test's")
	return ""
}

func (d deployment) read(name string) string {
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	require.NoError(d.t, err)
	return string(content)
}

func (d deployment) compose(args ...string) string {
	d.t.Helper()
	return must(d.t, d.dir, "docker-compose", args...)
}

func (d deployment) docker(args ...string) {
	d.t.Helper()
	must(d.t, d.dir, "docker", args...)
}

// succeeds runs a command in a container.
func (d deployment) succeeds(container string, command ...string) bool {
	return exec.Command("docker", append([]string{"exec", container}, command...)...).Run() == nil
}

// containers lists the running containers of a service.
func (d deployment) containers(service string) []string {
	return strings.Fields(d.compose("ps", "--quiet", service))
}

// ry runs a command in the dashboard's container, and decodes what it prints.
func ry[T any](d deployment, args ...string) (result T) {
	d.t.Helper()
	out := d.compose(append([]string{"exec", "-T", "dashboard", "ry", "--json"}, args...)...)
	require.NoError(d.t, json.Unmarshal([]byte(out), &result), out)
	return result
}

func (d deployment) until(what string, met func() bool) {
	d.t.Helper()
	for end := time.Now().Add(patience); !met(); time.Sleep(300 * time.Millisecond) {
		require.True(d.t, time.Now().Before(end), "gave up waiting until %s", what)
	}
}

// must runs a program, which must succeed, and returns its trimmed output.
func must(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.Output()
	require.NoError(t, err, "%s %q\n%s%s", program, args, out, &stderr)
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path, content string) {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}
