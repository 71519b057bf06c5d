package repo

import (
	"context"
	"strings"
)

// Landings maps each bead that a trailer on the base's first-parent line names to its latest commit there.
func (r *Repo) Landings(ctx context.Context, base string) (map[string]string, error) {
	tip, err := r.Fetch(ctx, base)
	if err != nil {
		return nil, err
	}
	log, err := r.inMirror(ctx, "log", "--first-parent", "--reverse", "--grep=^Bead: ", "--format=%H %(trailers:key=Bead,valueonly,separator=%x20)", string(tip), "--")
	landings := map[string]string{}
	for line := range strings.Lines(log) {
		if fields := strings.Fields(line); len(fields) == 2 {
			landings[fields[1]] = fields[0]
		}
	}
	return landings, err
}
