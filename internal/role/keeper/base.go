package keeper

import (
	"context"
	"fmt"
	"strings"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
)

// prepareBase returns the branch that a start will land on, which it makes if need be.
// It refuses one that the yard cannot check out as the user does.
func prepareBase(ctx context.Context, y *yard.Yard, integration string) (base string, warnings []string, err error) {
	if prefix := y.Config().BranchPrefix + "/"; strings.HasPrefix(prefix, integration+"/") {
		return "", nil, bead.Invalidf("--base %s would leave no room for the beads' branches under %s; name another", integration, prefix)
	}
	if _, err := repo.CheckGit(ctx); err != nil {
		return "", nil, err
	}
	warnings, err = y.FollowDefaultBase(ctx)
	if err != nil {
		return "", nil, err
	}
	base, err = y.DefaultBase(ctx)
	if err != nil {
		return "", nil, err
	}
	if integration != "" {
		if err := y.Repo.EnsureBranch(ctx, integration, base); err != nil {
			return "", nil, fmt.Errorf("make the branch %s: %w", integration, err)
		}
		d, err := y.Repo.Diverge(ctx, integration, base)
		if err != nil {
			return "", nil, err
		}
		if behind := repo.Changes(d.Behind); behind > 0 {
			warnings = append(warnings, fmt.Sprintf("%s lacks commits of %s (%d), so agents work without them; `ry base sync` brings them in", integration, base, behind))
		}
		base = integration
	}
	tip, err := y.Repo.Fetch(ctx, base)
	if err != nil {
		return "", nil, err
	}
	doubts, err := y.Repo.Examine(ctx, tip)
	return base, append(warnings, doubts...), err
}
