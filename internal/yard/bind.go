package yard

import (
	"context"
	"fmt"

	"railyard/internal/config/yamlfile"
	"railyard/internal/git/repo"
	"railyard/internal/store"
)

// bind ties a new database to this repository, and refuses another's.
//
// A database is identified by the repository's location. The yard that made the database may change that location, by
// moving or by switching to land on origin, as long as the history stays the same.
func (y *Yard) bind(ctx context.Context, made store.Origin) error {
	location := repo.Normalize(y.Settings.Started.Repo)
	if made.Location == location {
		return nil
	}
	if made.Location != "" && made.YardID != y.State.ID {
		return y.foreign(made)
	}
	now := store.Origin{YardID: y.State.ID, Location: location, DefaultBase: made.DefaultBase, Root: made.Root}
	// A remote URL is not contacted just to set up a new database, so that beads can be written offline.
	if made.Root != "" || !repo.IsURL(y.Settings.Started.Repo) {
		if err := y.learn(ctx, &now); err != nil && made.Root != "" {
			return fmt.Errorf("check that %s is the repository of this yard: %w", y.Repo, err)
		}
		if made.Root != "" && now.Root != made.Root {
			return y.foreign(made)
		}
	}
	stands, err := y.Store.SetOrigin(ctx, made, now)
	if err != nil {
		return err
	}
	if stands != now {
		return y.bind(ctx, stands)
	}
	return y.Seed(ctx)
}

func (y *Yard) learn(ctx context.Context, o *store.Origin) (err error) {
	if o.DefaultBase == "" {
		o.DefaultBase, err = y.Repo.DefaultBranch(ctx)
		if err != nil {
			return err
		}
	}
	base := y.Settings.Base(store.Yard{Origin: *o})
	root, err := y.Repo.Root(ctx, base)
	o.Root = string(root)
	return err
}

func (y *Yard) foreign(made store.Origin) error {
	return &yamlfile.Error{File: y.Settings.Started.Path, Msg: fmt.Sprintf(
		"database %s was made for the repository %s, not for %s; set `dolt.database` to a name of this repository's own, or to share that yard, give `repo:` the URL that its hosts have",
		y.Settings.Started.Database(), made.Location, y.Repo)}
}

// Adopt connects to a restored database. A fresh clone may take over the database of a lost checkout, and fromClone
// reports whether it did.
func (y *Yard) Adopt(ctx context.Context, options store.Options) (fromClone bool, err error) {
	s, row, err := store.Open(ctx, options)
	if err != nil {
		return false, err
	}
	y.Store = s
	mine := row.Origin
	fromClone = mine.YardID != y.State.ID
	if mine.Location != repo.Normalize(y.Settings.Started.Repo) {
		mine.YardID = y.State.ID
	}
	if _, err := s.SetOrigin(ctx, row.Origin, mine); err != nil {
		return false, err
	}
	return fromClone, y.bind(ctx, mine)
}

// SharesHistory reports whether a database was made for this repository, or for the same history in another place.
func (y *Yard) SharesHistory(ctx context.Context, theirs store.Origin) bool {
	mine := store.Origin{DefaultBase: theirs.DefaultBase}
	return theirs.Location == repo.Normalize(y.Settings.Started.Repo) || theirs.Root != "" && y.learn(ctx, &mine) == nil && mine.Root == theirs.Root
}
