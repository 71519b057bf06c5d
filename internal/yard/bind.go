package yard

import (
	"context"
	"fmt"

	"railyard/internal/repo"
	"railyard/internal/store"
	"railyard/internal/yamlfile"
)

// bind ties a new database to this repository, and refuses another's.
//
// A database is known by the repository's location. The yard that made it may
// change that, by moving or by landing on origin instead, while the history stays the same.
func (y *Yard) bind(ctx context.Context, made store.Origin) error {
	location := repo.Normalize(y.first.Repo)
	if made.Location == location {
		return nil
	}
	if made.Location != "" && made.YardID != y.ID {
		return y.foreign(made)
	}
	now := store.Origin{YardID: y.ID, Location: location, DefaultBase: made.DefaultBase, Root: made.Root}
	// A URL is not asked for the sake of a new database: beads can be written offline.
	if made.Root != "" || !repo.IsURL(y.first.Repo) {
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
		if o.DefaultBase, err = y.Repo.DefaultBranch(ctx); err != nil {
			return err
		}
	}
	base := y.Base(store.Yard{Origin: *o})
	root, err := y.Repo.Root(ctx, base)
	o.Root = string(root)
	return err
}

func (y *Yard) foreign(made store.Origin) error {
	return &yamlfile.Error{File: y.first.Path, Msg: fmt.Sprintf(
		"database %s was made for the repository %s, not for %s; set `dolt.database` to a name of this repository's own, or to share that yard, give `repo:` the URL that its hosts have",
		y.first.Database(), made.Location, y.Repo)}
}
