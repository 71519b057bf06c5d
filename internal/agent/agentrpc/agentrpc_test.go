package agentrpc

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// serveEcho answers each request with its own arguments.
func serveEcho(t *testing.T) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "link")
	stop, err := Serve(dir, func(r Request) Reply { return Reply{Result: r.Args} })
	require.NoError(t, err)
	t.Cleanup(stop)
	return dir
}

func TestCallsAtOnceEachGetTheirOwnReply(t *testing.T) {
	dir := serveEcho(t)
	replies := make([]Reply, 20)
	var calls errgroup.Group
	for i := range replies {
		calls.Go(func() (err error) {
			replies[i], err = Call(t.Context(), dir, Request{Args: fmt.Append(nil, i)})
			return err
		})
	}
	require.NoError(t, calls.Wait())
	for i, reply := range replies {
		require.Equal(t, fmt.Sprint(i), string(reply.Result))
	}
}

func TestACallerThatCannotRingIsStillAnswered(t *testing.T) {
	dir := serveEcho(t)
	require.NoError(t, os.Remove(filepath.Join(dir, bell)))
	reply, err := Call(t.Context(), dir, Request{Args: json.RawMessage("1")})
	require.NoError(t, err)
	require.Equal(t, "1", string(reply.Result))
}

func TestASpoiltRequestIsRefused(t *testing.T) {
	dir := serveEcho(t)
	_, err := Call(t.Context(), dir, Request{Args: json.RawMessage("{")})
	require.ErrorContains(t, err, "JSON")

	name := filepath.Join(dir, "spoilt")
	require.NoError(t, put(name+requestSuffix, "not a request"))
	var reply Reply
	require.Eventually(t, func() bool { return take(name+replySuffix, &reply) == nil }, time.Minute, time.Millisecond)
	require.Contains(t, reply.Error, "unreadable request")
}

func TestACallEndsWithItsRun(t *testing.T) {
	dir := t.TempDir()
	var call errgroup.Group
	call.Go(func() error { _, err := Call(t.Context(), dir, Request{}); return err })
	require.Eventually(t, func() bool {
		requests, _ := filepath.Glob(filepath.Join(dir, "*"+requestSuffix))
		return len(requests) == 1
	}, time.Minute, time.Millisecond)

	require.NoError(t, os.RemoveAll(dir))
	require.ErrorIs(t, call.Wait(), ErrEnded)
	_, err := Call(t.Context(), dir, Request{})
	require.ErrorIs(t, err, ErrEnded)
}

func TestACallThatGivesUpWithdrawsItsRequest(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := Call(ctx, dir, Request{})
	require.ErrorContains(t, err, "did not answer")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAFolderThatCannotBeUsedIsReported(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	_, err := Serve(file, nil)
	require.ErrorContains(t, err, file)
	_, err = Call(t.Context(), file, Request{})
	require.ErrorContains(t, err, "reach this run's engine")
}
