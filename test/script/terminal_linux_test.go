package script

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
)

func init() { commands["terminal"] = terminal }

// terminal [-on PATTERN KEYS]… PROGRAM ARG… runs a program on an 80×24 terminal, and
// types each KEYS, with Go's escapes, once its PATTERN has appeared. All output becomes stdout.
func terminal(ts *testscript.TestScript, negated bool, args []string) {
	var cues []string
	for ; args[0] == "-on"; args = args[3:] {
		cues = append(cues, args[1:3]...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	screen, tty := openTerminal(ts)
	defer screen.Close()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	for _, name := range []string{"PATH", "HOME", "RY_HOME", "WORK", "TERM", "LANG", "NO_COLOR", "GIT_CONFIG_NOSYSTEM", "GOCOVERDIR", "GORACE"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	ts.Check(cmd.Start())
	tty.Close()
	output := converse(ts, screen, cues)
	fmt.Fprint(ts.Stdout(), output)
	if err := cmd.Wait(); (err != nil) != negated || ctx.Err() != nil {
		ts.Fatalf("%s ended with %v after printing %q", args[0], err, output)
	}
}

func converse(ts *testscript.TestScript, screen *os.File, cues []string) string {
	var output []byte
	for chunk, answered := make([]byte, 4096), 0; ; {
		n, err := screen.Read(chunk)
		output = append(output, chunk[:n]...)
		if err != nil {
			return string(output)
		}
		if len(cues) > 0 && regexp.MustCompile(cues[0]).Match(output[answered:]) {
			keys, err := strconv.Unquote(`"` + cues[1] + `"`)
			ts.Check(err)
			typeKeys(ts, screen, keys)
			cues, answered = cues[2:], len(output)
		}
	}
}

// typeKeys goes at a person's pace, since tmux takes faster keys for a paste.
func typeKeys(ts *testscript.TestScript, screen *os.File, keys string) {
	for _, key := range keys {
		time.Sleep(50 * time.Millisecond)
		_, err := screen.WriteString(string(key))
		ts.Check(err)
	}
}

func openTerminal(ts *testscript.TestScript) (screen, tty *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	ts.Check(err)
	fd := int(screen.Fd())
	ts.Check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	ts.Check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 80, Row: 24}))
	n, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	ts.Check(err)
	tty, err = os.OpenFile("/dev/pts/"+strconv.Itoa(n), os.O_RDWR|unix.O_NOCTTY, 0)
	ts.Check(err)
	return screen, tty
}
