package guards

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/git/repo"
)

func TestAChangeThatCannotBeReadIsNotTakenForAHarmlessOne(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(state, []byte("in the way"), 0o600))
	i := Inspector{Repo: repo.Open(repo.Options{Location: t.TempDir(), StateDir: state})}
	_, err := i.Examine(t.Context(), "1111111111111111111111111111111111111111", "2222222222222222222222222222222222222222")
	require.ErrorContains(t, err, "read the change in 22222222")
}
