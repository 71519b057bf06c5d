package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/review"
	"railyard/internal/store"
)

// ReviewState is what a person has written on a bead's change, and how far they have read it.
type ReviewState struct {
	Comments []review.Comment `json:"comments"`
	// Unread lists the person's remarks, replies and guidance that no agent has been given.
	Unread []store.Message `json:"unread"`
	// LastReview is the commit that a person last approved or sent back.
	LastReview string `json:"last_review"`
}

func reviewStateOf(ctx context.Context, s *store.Store, b *bead.Bead) (r ReviewState, err error) {
	r.LastReview = b.LastRead
	r.Comments, err = s.Comments(ctx, b)
	if err != nil {
		return r, err
	}
	r.Unread, err = s.UnreadMessages(ctx, b)
	return r, err
}

// Unsent lists the comments that have not gone to an agent.
func (r ReviewState) Unsent() []review.Comment {
	return slices.DeleteFunc(slices.Clone(r.Comments), func(c review.Comment) bool { return c.SentTo != "" })
}

// UnreadIDs lists the unread messages and the unsent comments, as Approval.Unread takes them.
func (r ReviewState) UnreadIDs() (ids []string) {
	for _, m := range r.Unread {
		ids = append(ids, m.ID)
	}
	for _, c := range r.Unsent() {
		ids = append(ids, c.ID)
	}
	return ids
}

// NewComment is a comment to add to a bead's change.
type NewComment struct {
	ID string
	review.Place
	Text string
	// Shown may name the commit that was looked at.
	Shown string
}

// AddComment stores a line comment with the code that it is about. Reject and Continue send it.
func (d *Service) AddComment(ctx context.Context, in NewComment) (c review.Comment, err error) {
	place, err := in.Normal()
	if err := cmp.Or(err, review.CheckText(in.Text)); err != nil {
		return c, err
	}
	b, err := d.store.Bead(ctx, in.ID)
	switch {
	case err != nil:
		return c, err
	case b.Status == bead.Cancelled:
		return c, fmt.Errorf("%s is cancelled, so no agent would read this; `ry bead reopen %[1]s` takes it up again", b.ID)
	case b.Container:
		return c, fmt.Errorf("%s only holds other beads; comment on the one that made the change", b.ID)
	case !store.Names(in.Shown, b.Commit) && !store.Names(in.Shown, b.MergeCommit):
		return c, fmt.Errorf("the change of %s is now %.8s, not %s; look again before commenting", b.ID, b.Commit, in.Shown)
	}
	sides, err := d.sidesOf(ctx, b)
	if err != nil {
		return c, err
	}
	origin := sides[place.Side]
	file, err := d.Yard.Repo.FileAt(ctx, origin, place.Path)
	if errors.Is(err, repo.ErrNoFile) {
		return c, bead.Invalidf("%s is not a file on the %s side of the change; `ry bead show %s --diff` has the paths, and removed lines are on the old side (--old)", place.Path, place.Side, b.ID)
	}
	if err != nil {
		return c, err
	}
	code, err := place.Excerpt(file)
	if err != nil {
		return c, err
	}
	return d.store.AddComment(ctx, b, review.Comment{Place: place, Commit: string(sides[review.New]), Origin: string(origin), Code: code, Text: in.Text})
}

// EditComment replaces the text of a comment that has not been sent.
func (d *Service) EditComment(ctx context.Context, commentID, text string) (review.Comment, error) {
	return d.store.EditComment(ctx, commentID, text)
}

// RemoveComment deletes a comment that has not been sent.
func (d *Service) RemoveComment(ctx context.Context, commentID string) (review.Comment, error) {
	return d.store.RemoveComment(ctx, commentID)
}

// PlacedComment is a comment with the place that its lines have in the bead's change today.
type PlacedComment struct {
	review.Comment
	// Now is nil if the file is gone.
	Now *review.Place `json:"now"`
	// Outdated means that the lines have changed since. Now is then the place of what replaced them.
	Outdated bool `json:"outdated"`
}

// Comments lists a bead's comments, oldest first, and follows each into the bead's current change.
func (d *Service) Comments(ctx context.Context, id string) ([]PlacedComment, error) {
	b, err := d.store.Bead(ctx, id)
	if err != nil {
		return nil, err
	}
	comments, err := d.store.Comments(ctx, b)
	placed := make([]PlacedComment, len(comments))
	for i, c := range comments {
		placed[i] = PlacedComment{Comment: c, Now: new(c.Place)}
	}
	if err != nil || b.Commit == "" {
		return placed, err
	}
	return placed, d.follow(ctx, b, placed)
}

// follow moves the comments that were made on an earlier commit. It reads git only if there are any.
func (d *Service) follow(ctx context.Context, b *bead.Bead, placed []PlacedComment) (err error) {
	var sides map[review.Side]repo.Commit
	for i, c := range placed {
		if c.Commit == cmp.Or(b.MergeCommit, b.Commit) {
			continue
		}
		if sides == nil {
			sides, err = d.sidesOf(ctx, b)
			if err != nil {
				return err
			}
		}
		edits, err := d.Yard.Repo.Edits(ctx, repo.Commit(c.Origin), sides[c.Side], c.Path)
		if err != nil { // the file is gone, or this machine never had the earlier commit
			placed[i].Now, placed[i].Outdated = nil, true
			continue
		}
		hunks := make([]review.Hunk, len(edits))
		for i, edit := range edits {
			hunks[i] = review.Hunk(edit)
		}
		*placed[i].Now, placed[i].Outdated = c.Follow(hunks)
	}
	return ctx.Err()
}

// sidesOf returns the two commits that a bead's diff compares.
func (d *Service) sidesOf(ctx context.Context, b *bead.Bead) (map[review.Side]repo.Commit, error) {
	span, err := d.ownChange(ctx, b)
	if err != nil {
		return nil, err
	}
	start, err := d.Yard.Repo.Start(ctx, span)
	return map[review.Side]repo.Commit{review.Old: start, review.New: span.Tip}, err
}

// ownChange brings a bead's own change into the mirror, and returns it.
func (d *Service) ownChange(ctx context.Context, b *bead.Bead) (repo.Span, error) {
	if b.Commit == "" {
		return repo.Span{}, fmt.Errorf("%s has no recorded change yet; `ry say %[1]s \"…\"` tells its agent something", b.ID)
	}
	tip, err := d.fetchFor(ctx, []*bead.Bead{b})
	if err != nil {
		return repo.Span{}, err
	}
	return d.spanOf(ctx, b, tip)
}

// diffSinceReview is the patch from the commit that a person last reviewed to a bead's current one, without what the
// base has gained in between.
func (d *Service) diffSinceReview(ctx context.Context, id string) (string, error) {
	b, err := d.store.Bead(ctx, id)
	if err != nil {
		return "", err
	}
	if b.LastRead == "" {
		return "", notFound(fmt.Sprintf("nobody has reviewed a change of %s yet; `ry bead show %[1]s --diff` shows all of it", b.ID))
	}
	span, err := d.ownChange(ctx, b)
	if err != nil {
		return "", err
	}
	reviewed := repo.Commit(b.LastRead)
	d.Yard.Repo.Adopt(ctx, b.ID, reviewed)
	patch, err := d.Yard.Repo.DiffSince(ctx, reviewed, span)
	if err != nil {
		return "", fmt.Errorf("compare %s with the reviewed commit %s: %w", b.ID, reviewed.Short(), err)
	}
	return patch, nil
}
