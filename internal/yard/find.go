package yard

import (
	"context"
	"errors"
	"os"

	"railyard/internal/config"
	"railyard/internal/store"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/statedir"
)

// FindConfig is config.Find, but inside a bead's workspace it finds the config of that workspace's yard, and not the
// repository's copy. That is for people: an agent that has lost the link to its run must not act as one.
func FindConfig(explicit string) (string, error) {
	if explicit != "" || os.Getenv("RY_CONFIG") != "" {
		return config.Find(explicit)
	}
	here, _ := os.Getwd() // config.Find reports a failure
	state := statedir.AroundWorkspace(here)
	switch {
	case state == nil:
		return config.Find("")
	case os.Getenv("RY_RUN") != "":
		return "", errLinkLost
	}
	return config.Find(state.ConfigPath())
}

var errLinkLost = errors.New("this is a run's workspace, but RY_LINK is not set; start `ry` with the environment that the run gave you")

// OpenRemembered opens a yard from its state folder alone, with the last good config, so that the checkout may be gone.
// It returns settings.ErrNeverUsed for a yard that has no database yet.
func OpenRemembered(ctx context.Context, state *statedir.Folder) (*Yard, error) {
	live, err := settings.Remembered(state)
	if err != nil {
		return nil, err
	}
	y := assemble(live, state)
	options, err := y.StoreOptions(ctx)
	if err != nil {
		return nil, err
	}
	y.Store, _, err = store.Open(ctx, options)
	return y, err
}
