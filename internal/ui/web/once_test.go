package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestAChangeIsMadeOnceForEachKey(t *testing.T) {
	dir, made := t.TempDir(), make(chan struct{}, 100)
	change := func(ctx context.Context) (json.RawMessage, error) {
		made <- struct{}{}
		return fmt.Append(nil, len(made)), ctx.Err()
	}
	// Each try meets another server.
	try := func(key, request string, change func(context.Context) (json.RawMessage, error)) (string, error) {
		answer, err := (&receipts{dir: dir}).once(t.Context(), key, []byte(request), change)
		return string(answer), err
	}

	_, err := try("../key", "create", func(context.Context) (json.RawMessage, error) { return nil, errors.New("refused") })
	require.EqualError(t, err, "refused")
	var tries errgroup.Group
	answers := make([]string, 5)
	for i := range answers {
		tries.Go(func() (err error) { answers[i], err = try("../key", "create", change); return err })
	}
	require.NoError(t, tries.Wait())
	require.Equal(t, []string{"1", "1", "1", "1", "1"}, answers)
	_, err = try("../key", "create another", change)
	require.ErrorContains(t, err, "other content")

	require.Panics(t, func() {
		_, _ = try("cut off", "create", func(context.Context) (json.RawMessage, error) { panic("crash") })
	})
	_, err = try("cut off", "create", change)
	require.ErrorContains(t, err, "may have been carried out")
	require.Len(t, made, 1)

	require.NoError(t, os.Chtimes(filepath.Join(dir, digest([]byte("../key"))), time.Time{}, time.Now().Add(-receiptLife-time.Minute)))
	answer, err := try("../key", "create", change)
	require.NoError(t, err)
	require.Equal(t, "2", answer)
}
