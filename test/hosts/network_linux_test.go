package hosts

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"railyard/internal/store/embedded"
	"railyard/test/rig"
)

// server is the address of Dolt and git, from a range that is kept for documentation.
const server = "192.0.2.1"

// network is the outer namespace: a bridge, with Dolt and git on it. Nothing connects it to this machine's own network.
type network struct {
	*rig.Yard
	hosts int
}

// host is a yard's view from a namespace of its own, with its own name, home and clone.
type host struct {
	*rig.Yard
	network *network
	cable   string
}

func newNetwork(t *testing.T, o rig.Options) *network {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin:/sbin")
	if said, err := exec.Command("unshare", "-rn", "ip", "link", "add", "probe", "type", "bridge").CombinedOutput(); err != nil {
		t.Skipf("needs user namespaces, and apt-get install iproute2 util-linux: %v %s", err, said)
	}
	o.Embedded, o.Env = true, append(o.Env, embedded.EnvPassword+"="+rand.Text())
	y := rig.New(t, o)
	inside := *y
	n := &network{Yard: &inside}
	n.Enter = enter(hold(n.Yard, "unshare", "-rnu"))
	// A bridge without an address of its own takes its lowest port's, and so changes it under the hosts.
	sh(n.Yard, "ip link set lo up; ip link add bridge0 address 02:00:00:00:00:01 type bridge; ip addr add "+server+"/24 dev bridge0; ip link set bridge0 up")

	cert, key := filepath.Join(y.Shared, "dolt.crt"), filepath.Join(y.Shared, "dolt.key")
	certify(y, cert, key)
	n.serve("ry-dolt", "--dir", t.TempDir(), "--host", server, "--port", "3306", "--idle", "0", "--tls-cert", cert, "--tls-key", key)
	n.serve(filepath.Join(y.Git("--exec-path"), "git-daemon"), "--listen="+server, "--export-all", "--enable=receive-pack", "--base-path="+filepath.Dir(y.Repo))
	n.Until("both servers listen", func() bool {
		return n.Exec("sh", "-c", "[ $(ss -Hltn | wc -l) = 2 ]").Code == 0
	})
	return n
}

// hold starts a process that keeps new namespaces alive as long as the test, and returns its pid.
func hold(y *rig.Yard, unshare ...string) int {
	cmd := y.Command(y.T.Context(), unshare[0], append(unshare[1:], "sh", "-c", "echo; exec cat")...)
	cmd.Cancel, cmd.WaitDelay = nil, 0
	lifeline, err := cmd.StdinPipe()
	require.NoError(y.T, err)
	out, err := cmd.StdoutPipe()
	require.NoError(y.T, err)
	require.NoError(y.T, cmd.Start())
	y.T.Cleanup(func() { lifeline.Close(); _ = cmd.Wait() })
	_, err = bufio.NewReader(out).ReadByte()
	require.NoError(y.T, err)
	return cmd.Process.Pid
}

func enter(pid int) []string {
	return []string{"nsenter", "--target", strconv.Itoa(pid), "--user", "--net", "--uts", "--preserve-credentials"}
}

func sh(y *rig.Yard, script string) {
	y.T.Helper()
	r := y.Exec("sh", "-ec", script)
	require.Zero(y.T, r.Code, "%s\n%s", script, r.Stderr)
}

// serve runs a server, which ends with its children after everything that the test starts later.
func (n *network) serve(program string, args ...string) {
	cmd := n.Command(n.T.Context(), program, args...)
	cmd.Cancel, cmd.WaitDelay, cmd.SysProcAttr = nil, 0, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(n.T, cmd.Start())
	n.T.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM); _ = cmd.Wait() })
}

func certify(y *rig.Yard, certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(y.T, err)
	c := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(server)}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, c, c, public, private)
	require.NoError(y.T, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(y.T, err)
	y.Write(certFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})))
	y.Write(keyFile, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

// add plugs in a host, which has nothing but the config and the password.
func (n *network) add(name, zone string, o rig.Options) *host {
	n.hosts++
	y, disk := *n.Yard, n.T.TempDir()
	h := &host{Yard: &y, network: n, cable: "to-" + name}
	pid := hold(n.Yard, "unshare", "-nu")
	y.Enter, y.Dir, y.Home = enter(pid), disk, filepath.Join(disk, "state")
	y.Env = slices.Concat(y.Env, []string{"HOME=" + disk, "RY_HOME=" + y.Home, "TZ=" + zone, "HOST=" + name})
	sh(n.Yard, fmt.Sprintf("ip link add %s type veth peer name eth0 netns %d; ip link set %[1]s master bridge0 up", h.cable, pid))
	sh(h.Yard, fmt.Sprintf("hostname %s; ip link set lo up; ip addr add 192.0.2.%d/24 dev eth0; ip link set eth0 up", name, n.hosts+1))

	y.Repo = "git://" + server + "/" + filepath.Base(n.Repo)
	o.Config += fmt.Sprintf("\ndolt: {host: %s, ca_file: %q}", server, filepath.Join(y.Shared, "dolt.crt"))
	y.Configure(o)
	y.Repo = n.Repo // for the test's own looks
	y.Until(name+" reaches the database", func() bool { return y.Try("db", "init").Code == 0 })
	return h
}

// partition drops all of a host's packets without a word, until heal is called or the test ends.
func (h *host) partition() (heal func()) {
	sh(h.network.Yard, "ip link set "+h.cable+" nomaster")
	heal = func() { sh(h.network.Yard, "ip link set "+h.cable+" master bridge0") }
	h.T.Cleanup(heal)
	return heal
}
