package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever query is let through, a second statement after it is not.
func FuzzReadsOnly(f *testing.F) {
	for _, query := range []string{"SELECT 'a; b' FROM `beads`", "(select 1) /* x */ -- y", `SHOW TABLES # it's`, `select "\""`} {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if readsOnly(query) {
			require.False(t, readsOnly(query+"\n; DELETE FROM beads"))
		}
	})
}
