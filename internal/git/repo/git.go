package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// git says where and how to run the git program. Its methods return copies.
type git struct {
	dir     string // the working directory
	gitDir  string // set only for the yard's own repositories, whose stale locks may be removed
	env     []string
	config  []setting
	stdin   io.Reader
	stdout  io.Writer // instead of returning the output
	log     *os.File  // takes both outputs, so that git can outlive this process
	timeout time.Duration
	confine func(cmd *exec.Cmd, writable ...string) error
}

func (g git) withEnv(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) withConfig(config ...setting) git {
	g.config = slices.Concat(g.config, config)
	return g
}

func (g git) withInput(text string) git {
	g.stdin = strings.NewReader(text)
	return g
}

func (g git) withTimeout(d time.Duration) git {
	g.timeout = d
	return g
}

// gitError is a failed git command.
type gitError struct {
	verb   string
	stderr string
	cause  error
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git %s: %s", e.verb, cmp.Or(e.stderr, e.cause.Error()))
}

func (e *gitError) Unwrap() error { return e.cause }

// exited reports whether err is git ending with that code.
func exited(err error, code int) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == code
}

// killed reports whether err is git ending on a signal, which leaves its lock files behind.
func killed(err error) bool { return exited(err, -1) }

// run returns git's output, even on failure, without its last newline.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	if g.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, g.timeout)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	cmd := g.command(ctx, args)
	cmd.Stdout, cmd.Stderr = cmp.Or[io.Writer](g.stdout, &stdout), &stderr
	if g.log != nil {
		cmd.Stdout, cmd.Stderr = g.log, g.log
	}
	err := g.execute(cmd)
	if g.log != nil {
		said, _ := os.ReadFile(g.log.Name()) // without it, the exit status is reported
		stdout.Write(said)
		stderr.Write(said)
	}
	out := strings.TrimSuffix(stdout.String(), "\n")
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // ssh may leave a daemon that holds the pipes
		return out, nil
	case ctx.Err() != nil:
		return out, &gitError{verb: args[0], cause: ctx.Err()}
	}
	return out, &gitError{verb: args[0], stderr: hidePasswords(strings.TrimSpace(stderr.String())), cause: err}
}

func (g git) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = g.dir, g.environ(), g.stdin
	// In a session of its own, ssh and gpg have no terminal to prompt on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// SIGTERM lets git remove its lock files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	return cmd
}

// do runs a command whose output is of no interest.
func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

// list runs a command that prints NUL-terminated items.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return splitNUL(out), err
}

func splitNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

// write runs a command that takes lock files, and retries it if other lock files were in its way.
func (g git) write(ctx context.Context, args ...string) error {
	err := g.do(ctx, args...)
	for try := 0; err != nil && ctx.Err() == nil && try < 2; try++ {
		// A live process may have released its lock already, so the first retry happens even if no lock file was found.
		if !clearLocks(ctx, g.gitDir, sharedLockLife) && try > 0 {
			break
		}
		err = g.do(ctx, args...)
	}
	return err
}

// contains reports whether c is tip or one of its ancestors.
func (g git) contains(ctx context.Context, tip, c Commit) (bool, error) {
	if tip == c {
		return true, nil
	}
	err := g.do(ctx, "merge-base", "--is-ancestor", string(c), string(tip))
	if exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// mergeBase returns the newest commit that both lead to, or "" if they are unrelated.
func (g git) mergeBase(ctx context.Context, a, b Commit) (Commit, error) {
	out, err := g.run(ctx, "merge-base", string(a), string(b))
	if exited(err, 1) {
		return "", nil
	}
	return Commit(out), err
}

// commitTree writes a commit without hooks, and unsigned unless flags say so.
func (g git) commitTree(ctx context.Context, tree, message string, parents []Commit, flags ...string) (Commit, error) {
	args := append([]string{"commit-tree", tree}, flags...)
	for _, p := range parents {
		args = append(args, "-p", string(p))
	}
	out, err := g.withInput(strings.ReplaceAll(message, "\x00", "")).run(ctx, args...)
	return Commit(out), err
}

// send copies the objects of revs (lines such as "TIP" and "^KNOWN") to another
// repository on this machine. It starts two processes where a fetch starts six.
func (g git) send(ctx context.Context, to git, revs string, flags ...string) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	g.stdout, to.stdin = writer, reader
	packed := make(chan error, 1)
	go func() {
		defer writer.Close()
		packed <- g.withInput(revs).do(ctx, append([]string{"pack-objects", "-q", "--revs", "--stdout", "--window=0"}, flags...)...)
	}()
	err = to.do(ctx, "unpack-objects", "-q")
	reader.Close()
	return errors.Join(<-packed, err)
}
