package embedded

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFullDiskIsNamed(t *testing.T) {
	s := Server{Dir: t.TempDir()}
	require.NoError(t, s.checkRoom(1))
	require.ErrorContains(t, s.checkRoom(math.MaxUint64), s.Dir+" is full")
}
