package repo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSaveSeesWhatHappenedAfterCheck(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, files, subjects string }{
		"nothing":        {"true", "new.txt", "Work"},
		"another file":   {"echo b >other.txt", "new.txt\nother.txt", "Work"},
		"a commit":       {"git add .; git commit -qm Mine", "new.txt", "Mine"},
		"another branch": {"git checkout -qb side; git commit -qm Mine --allow-empty", "new.txt", "Work\nMine"},
		"pruning":        {"git prune --expire=now", "new.txt", "Work"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := bareYard(t)
			w, p := y.prepare()
			y.sh(w.Path(), "echo a >new.txt")
			_, err := w.Check(t.Context(), Completion{Message: "Work"})
			require.NoError(t, err)

			span := string(p.Base) + ".." + string(y.save(w, c.script).Commit)
			require.Equal(t, c.files, y.sh(w.Path(), "git diff --name-only "+span))
			require.Equal(t, c.subjects, y.sh(w.Path(), "git log --format=%s "+span))
		})
	}
}
