package rig

import (
	"cmp"
	"database/sql"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"railyard/internal/store/embedded"
	"railyard/test/dolttest"
)

// SQL changes the yard's database directly, to stage what no command can, such as the passing of an hour.
func (y *Yard) SQL(statement string) {
	y.T.Helper()
	server, running := dolttest.External()
	if y.database == "" {
		dirs, _ := filepath.Glob(filepath.Join(y.Home, "*", "dolt"))
		require.Len(y.T, dirs, 1)
		server, running = embedded.Server{Dir: dirs[0]}.Running()
	}
	require.True(y.T, running)
	db, err := sql.Open("mysql", dolttest.DSN(server, cmp.Or(y.database, "railyard_tester")))
	require.NoError(y.T, err)
	defer db.Close()
	_, err = db.ExecContext(y.T.Context(), statement)
	require.NoError(y.T, err)
}
