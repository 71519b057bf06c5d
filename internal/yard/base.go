package yard

import (
	"cmp"
	"context"
	"fmt"
)

// CurrentBase reads the yard's row and names the branch that work lands on.
// A stopped yard keeps to its last `--base` for as long as that branch exists.
func (y *Yard) CurrentBase(ctx context.Context) (string, error) {
	row, err := y.Store.Yard(ctx)
	if err == nil && row.BaseOverride != "" && !row.Started {
		if there, unreachable := y.Repo.HasBranch(ctx, row.BaseOverride); !there && unreachable == nil {
			return y.dropBase(ctx, row.BaseOverride)
		}
	}
	if err == nil && row.BaseOverride == "" && !row.Started {
		_, _ = y.FollowDefaultBase(ctx) // out of reach of the host, the remembered branch stands
		return y.DefaultBase(ctx)
	}
	if err != nil || y.Settings.Base(row) != "" {
		return y.Settings.Base(row), err
	}
	return y.DefaultBase(ctx)
}

// DefaultBase is the base without any `--base`. Where the config names none,
// the repository's default is asked for once and remembered.
func (y *Yard) DefaultBase(ctx context.Context) (string, error) {
	row, err := y.Store.Yard(ctx)
	if known := cmp.Or(y.Settings.Started.BaseBranch, row.DefaultBase); err != nil || known != "" {
		return known, err
	}
	origin := row.Origin
	origin.DefaultBase, err = y.Repo.DefaultBranch(ctx)
	if err != nil {
		return "", fmt.Errorf("find the default branch of %s: %w", y.Repo, err)
	}
	_, err = y.Store.SetOrigin(ctx, row.Origin, origin)
	return origin.DefaultBase, err
}

// FollowDefaultBase asks the host for its default branch again, if the config names no base, and returns what a person
// should know if that has changed. A checkout is not asked, because its HEAD moves with the user's own work.
func (y *Yard) FollowDefaultBase(ctx context.Context) (news []string, err error) {
	if y.Settings.Started.BaseBranch != "" {
		return nil, nil
	}
	if checkout, err := y.Repo.IsCheckout(ctx); err != nil || checkout {
		return nil, err
	}
	row, err := y.Store.Yard(ctx)
	if err != nil || row.DefaultBase == "" {
		return nil, err
	}
	origin := row.Origin
	origin.DefaultBase, err = y.Repo.DefaultBranch(ctx)
	if err != nil || origin == row.Origin {
		return nil, err
	}
	if row.BaseOverride == "" {
		news, err = y.leave(ctx, row.DefaultBase, origin.DefaultBase)
		if err != nil {
			return nil, err
		}
	}
	_, err = y.Store.SetOrigin(ctx, row.Origin, origin)
	return append(news, fmt.Sprintf("the default branch of %s is now %s and no longer %s, and the yard follows it", y.Repo, origin.DefaultBase, row.DefaultBase)), err
}

func (y *Yard) dropBase(ctx context.Context, gone string) (string, error) {
	base, err := y.DefaultBase(ctx)
	if err != nil {
		return "", err
	}
	if _, err := y.LeaveBase(ctx, base); err != nil {
		return "", err
	}
	return base, y.Store.DropBase(ctx, gone)
}

// LeaveBase keeps work on the last start's integration branch from reaching the next base unreviewed.
func (y *Yard) LeaveBase(ctx context.Context, next string) (warnings []string, err error) {
	row, err := y.Store.Yard(ctx)
	last := row.BaseOverride
	if err != nil || last == "" || last == next {
		return nil, err
	}
	return y.leave(ctx, last, next)
}

// leave blocks the beads that build on work which has landed on the last base, and which the next one lacks.
func (y *Yard) leave(ctx context.Context, last, next string) (warnings []string, err error) {
	stranded, err := y.Repo.Stranded(ctx, last, next)
	if err != nil {
		return nil, err
	}
	if err := y.followPromotions(ctx, last, next); err != nil || len(stranded) == 0 {
		return nil, err
	}
	landed := make([]string, len(stranded))
	for i, l := range stranded {
		landed[i] = l.Bead
	}
	lack := fmt.Sprintf("%s lacks work that has landed on %s", next, last)
	remedy := fmt.Sprintf("land that branch with `ry base promote %s` or start with `--base %[1]s`", last)
	const retry = ", then `ry bead retry`"
	blocked, err := y.Store.BlockDependents(ctx, landed, lack+", and this bead builds on it; "+remedy+retry)
	if len(blocked) == 0 {
		return []string{lack + "; " + remedy}, err
	}
	return []string{fmt.Sprintf("%s, so the beads that build on it are blocked (%d); %s", lack, len(blocked), remedy+retry)}, err
}
