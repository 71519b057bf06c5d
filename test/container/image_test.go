package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// copyTools makes a small system in the current folder, from this machine's programs and the libraries that they need.
const copyTools = `
mkdir -p usr/bin usr/sbin usr/lib usr/lib64 etc/ssl/certs home tmp
chmod 1777 tmp
for dir in bin sbin lib lib64; do ln -s usr/$dir $dir; done
for tool in sh bash cat chmod cp curl env find git grep install ls mkdir mv ps rm sleep test tini touch useradd; do
	cp "$(PATH=/usr/bin:/usr/sbin which $tool)" usr/bin
done
helpers=$(/usr/bin/git --exec-path)
mkdir -p ".$helpers"
cp -a "$helpers"/git "$helpers"/git-remote-http* ".$helpers"
for library in $(ldd usr/bin/* ".$helpers"/* 2>/dev/null | grep -o '[[:space:]]/[^ :]*' | sort -u); do
	install -D "$library" ".$library"
done
echo root:x:0:0::/root:/bin/sh >etc/passwd
echo root:x:0: >etc/group
touch etc/login.defs
`

// buildImage stands in for the rendered Dockerfile, whose base images cannot be pulled everywhere. It puts the built
// programs on a system that trusts one certificate, and then runs that Dockerfile's own last steps.
func buildImage(t *testing.T, name, rendered string, trusted []byte) {
	dir := t.TempDir()
	root := filepath.Join(dir, "root")
	require.NoError(t, os.Mkdir(root, 0o755))
	must(t, root, "sh", "-ec", copyTools)
	write(t, filepath.Join(root, "etc/ssl/certs/ca-certificates.crt"), string(trusted))
	must(t, dir, "cp", "-R", os.Getenv("RY_TEST_BIN"), "programs")

	const install = "COPY --from=build /out/bin /usr/local/bin\n"
	_, lastSteps, found := strings.Cut(rendered, install)
	require.True(t, found, "the Dockerfile has no line %q", install)
	write(t, filepath.Join(dir, "Dockerfile"), "FROM scratch\nCOPY root /\nCOPY programs /usr/local/bin\n"+lastSteps)
	must(t, dir, "docker", "build", "--tag", name, ".")
	t.Cleanup(func() { must(t, dir, "docker", "rmi", "--force", name) })
}
