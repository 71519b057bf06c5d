package rig

import (
	"database/sql"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"railyard/internal/embedded"
	"railyard/test/dolttest"
)

// SQL changes the yard's database directly, for what no command does, such as letting time pass.
func (y *Yard) SQL(statement string) {
	y.T.Helper()
	info, running := embedded.Server{Dir: filepath.Join(y.Status().State, "dolt")}.Running()
	require.True(y.T, running)
	db, err := sql.Open("mysql", dolttest.DSN(info, "railyard_tester"))
	require.NoError(y.T, err)
	defer db.Close()
	_, err = db.ExecContext(y.T.Context(), statement)
	require.NoError(y.T, err)
}
