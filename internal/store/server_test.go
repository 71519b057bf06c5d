package store

import (
	"bytes"
	"context"
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
)

// plainSQL misspells Dolt's own functions, so that the server lacks them as MySQL does.
type plainSQL struct{ net.Conn }

func (c plainSQL) Write(packet []byte) (int, error) {
	for _, function := range []string{"dolt_version(", "active_branch("} {
		packet = bytes.ReplaceAll(packet, []byte(function), []byte("x"+function[1:]))
	}
	return c.Conn.Write(packet)
}

func TestAServerThatIsNotDoltIsRefusedAndLeftAlone(t *testing.T) {
	y, fresh := newRig(t), newName()
	for _, database := range []string{y.opts.Database, fresh} {
		o := options(t, database)
		o.Dial = func(ctx context.Context) (net.Conn, error) {
			conn, err := y.opts.Dial(ctx)
			return plainSQL{conn}, err
		}
		_, _, err := Open(ctx, o)
		require.ErrorIs(t, err, ErrNotDolt)
	}
	require.True(t, hasCode(y.db.Exec("USE "+fresh).Error, codeNoDatabase))
}

// Among this many ids of five hex digits, some would collide if nothing prevented it.
func TestThreeThousandBeadsCreatedInParallelAllStay(t *testing.T) {
	y := newOwnRig(t)
	batch := slices.Repeat([]bead.Spec{{Title: "Some work", Track: "api"}}, 20)
	y.ok(together(30, func(int) error {
		for range 5 {
			if _, err := y.Create(ctx, naming, batch...); err != nil {
				return err
			}
		}
		return nil
	}))
	require.Equal(t, 3000, y.number("SELECT COUNT(DISTINCT id) FROM beads"))
	y.checkDerivedState(t)
}
