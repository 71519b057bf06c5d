package store

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRetryingOutlastsAnOutageButNotItsContext(t *testing.T) {
	away, refused := &Unavailable{Cause: errors.New("frozen")}, errors.New("refused")
	answers := []error{away, refused}
	require.Equal(t, refused, RetryWhileUnavailable(t.Context(), func() (err error) { err, answers = answers[0], answers[1:]; return err }))

	ended, end := context.WithCancel(t.Context())
	end()
	require.ErrorIs(t, RetryWhileUnavailable(ended, func() error { return away }), away)
}
