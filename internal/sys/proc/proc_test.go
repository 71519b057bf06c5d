package proc

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunPassesEverythingThrough(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tool"), []byte("#!/bin/sh\n/bin/cat; echo \"$1 $A $HOME\" >&2; : >made; exit 4"), 0o700))
	for _, program := range []string{"tool", "./tool", filepath.Join(dir, "tool")} {
		var stdout, stderr bytes.Buffer
		input := strings.Repeat("x", 1<<20)
		exit, err := Run(t.Context(), Spec{
			Argv: []string{program, "\xff"}, Dir: dir, Env: []string{"PATH=" + dir, "A=1", "A=2"},
			Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr, Record: filepath.Join(dir, "record"),
		})
		require.NoError(t, err)
		require.Equal(t, 4, exit.Code)
		require.Equal(t, len(input), stdout.Len())
		require.Equal(t, "\xff 2 \n", stderr.String())
		require.FileExists(t, filepath.Join(dir, "made"))
		require.NoFileExists(t, filepath.Join(dir, "record"))
	}
}

func TestOneWriterGetsBothStreamsInOrder(t *testing.T) {
	var out bytes.Buffer
	exit, err := Run(t.Context(), Spec{Argv: sh("echo a; echo b >&2; echo c; kill 0"), Stdin: os.Stdin, Stdout: &out, Stderr: &out})
	require.NoError(t, err)
	require.Equal(t, 143, exit.Code)
	require.Equal(t, "a\nb\nc\n", out.String())
}

func TestSlowWriterLosesNothing(t *testing.T) {
	output, slow := io.Pipe()
	input, release := io.Pipe()
	tree := start(t, Spec{Argv: sh("echo first; read x; echo second"), Stdin: input, Stdout: slow})
	_, err := output.Read(make([]byte, 1))
	require.NoError(t, err)
	release.Close()
	<-tree.gone
	go func() { tree.Wait(); slow.Close() }()
	rest, err := io.ReadAll(output)
	require.NoError(t, err)
	require.Equal(t, "irst\nsecond\n", string(rest))
}

func TestWaitIgnoresAnInputThatNeverEnds(t *testing.T) {
	input, w := io.Pipe()
	defer w.Close()
	require.Zero(t, start(t, Spec{Argv: []string{"true"}, Stdin: input}).Wait().Code)
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	output, w := io.Pipe()
	go func() { _, _ = output.Read(make([]byte, 8)); cancel() }()
	exit, err := Run(ctx, Spec{Argv: sh("echo; exec sleep 120"), Stdout: w})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, 143, exit.Code)
	_, err = Run(ctx, Spec{Argv: []string{"true"}})
	require.ErrorIs(t, err, context.Canceled)
}

func TestStartNamesWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "script"), []byte("#!/no/such/shell\n"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "junk"), []byte("junk"), 0o700))
	for _, c := range []struct {
		spec Spec
		want error
	}{
		{Spec{Argv: []string{"sh"}, Env: []string{"PATH=" + dir}}, exec.ErrNotFound},
		{Spec{Argv: []string{"junk"}, Dir: dir, Env: []string{"PATH=."}}, exec.ErrNotFound},
		{Spec{Argv: []string{"./script"}, Dir: dir}, exec.ErrNotFound},
		{Spec{Argv: []string{"./junk"}, Dir: dir, Stdout: io.Discard}, syscall.ENOEXEC},
		{Spec{Argv: []string{"true"}, Dir: filepath.Join(dir, "absent")}, os.ErrNotExist},
		{Spec{Argv: []string{"true"}, Record: filepath.Join(dir, "junk", "record")}, syscall.ENOTDIR},
	} {
		_, err := Run(t.Context(), c.spec)
		require.ErrorIs(t, err, c.want)
		require.ErrorContains(t, err, c.spec.Argv[0])
	}
	_, err := Start(Spec{})
	require.ErrorContains(t, err, "no program")

	guarded.Store(false)
	defer guarded.Store(true)
	_, err = Start(Spec{Argv: []string{"true"}})
	require.ErrorContains(t, err, "call proc.Guard")
}

func TestZombiesAndReusedPIDsAreNotAlive(t *testing.T) {
	require.True(t, Self().Alive())
	require.False(t, Identity{}.Alive())
	require.ErrorIs(t, Identity{PID: os.Getpid(), Start: Self().Start + 1}.Signal(0), os.ErrProcessDone)

	cmd := exec.CommandContext(t.Context(), "sleep", "120")
	require.NoError(t, cmd.Start())
	id, ok := Identify(cmd.Process.Pid)
	require.True(t, ok)
	require.NoError(t, id.Signal(syscall.SIGKILL))
	eventually(t, func() bool { return !id.Alive() })
	require.Error(t, cmd.Wait())
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		_, err := Run(b.Context(), Spec{Argv: []string{"true"}})
		require.NoError(b, err)
	}
}
