// Container runs a command against Dolt in a container, which it names in
// RY_TEST_DOLT. It is a module of its own, so that Docker's client does not
// choose the versions of the libraries that Dolt is built with.
//
// RY_TEST_DOLT_IMAGE names the image. "scratch" builds one around the static ry-dolt in RY_TEST_BIN, and pulls nothing.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"

	_ "github.com/go-sql-driver/mysql"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
)

const (
	// officialImage has the version of Dolt that ry-dolt is built from.
	officialImage = "dolthub/dolt-sql-server:1.88.1"
	port          = "3306/tcp"
	// repository is the top of the checkout, seen from this folder.
	repository = "../.."
)

const scratchDockerfile = `FROM scratch
COPY ry-dolt /ry-dolt
ENTRYPOINT ["/ry-dolt", "--dir=/data", "--host=0.0.0.0", "--port=3306", "--idle=0", "--no-tls"]
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, command []string) (err error) {
	password := rand.Text()
	options := []testcontainers.ContainerCustomizer{
		testcontainers.WithExposedPorts(port),
		testcontainers.WithEnv(map[string]string{"DOLT_ROOT_HOST": "%", "DOLT_ROOT_PASSWORD": password, "RY_DOLT_PASSWORD": password}),
		testcontainers.WithWaitStrategyAndDeadline(5*time.Minute, wait.ForSQL(port, "mysql", func(host string, mapped network.Port) string {
			return fmt.Sprintf("root:%s@tcp(%s:%s)/", password, host, mapped.Port())
		})),
	}
	image := cmp.Or(os.Getenv("RY_TEST_DOLT_IMAGE"), officialImage)
	if image == "scratch" {
		dir, err := os.MkdirTemp("", "ry-dolt-image-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if err := fillBuildContext(dir); err != nil {
			return err
		}
		image, options = "", append(options, testcontainers.WithDockerfile(testcontainers.FromDockerfile{Context: dir}))
	}
	dolt, err := testcontainers.Run(ctx, image, options...)
	defer func() { err = errors.Join(err, testcontainers.TerminateContainer(dolt)) }()
	if err != nil {
		return fmt.Errorf("start Dolt in a container (where nothing can be pulled, set RY_TEST_DOLT_IMAGE=scratch): %w", err)
	}
	address, err := dolt.PortEndpoint(ctx, port, "")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = repository, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), "RY_TEST_DOLT=root:"+password+"@"+address)
	return cmd.Run()
}

func fillBuildContext(dir string) error {
	program, err := os.ReadFile(filepath.Join(os.Getenv("RY_TEST_BIN"), "ry-dolt"))
	if err != nil {
		return fmt.Errorf("%w; `make test-container` builds it, and names its folder in RY_TEST_BIN", err)
	}
	// The container that cleans up after a crash would have to be pulled.
	return errors.Join(os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true"),
		os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte(scratchDockerfile), 0o600),
		os.WriteFile(filepath.Join(dir, "ry-dolt"), program, 0o700))
}
