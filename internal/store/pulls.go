package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/lifecycle"
)

// PullRequest is what the yard remembers of a bead's pull request.
type PullRequest struct {
	Bead     string `gorm:"primaryKey"`
	Number   int
	Base     string
	Commit   string // the tested work that it last offered
	Watched  bool   // false once nothing that happens to it can matter
	Closed   bool
	Answered []int64 `gorm:"serializer:json"` // the reviews that an agent has been given
	SeenBy   string  // the last yardmaster that has asked GitHub about it
}

// PullRequestOf reads a bead's pull request, which is zero if it never had one.
func (s *Store) PullRequestOf(ctx context.Context, id string) (PullRequest, error) {
	return read(ctx, s, func(db *gorm.DB, p *PullRequest) error { return db.Where("bead = ?", id).Find(p).Error })
}

// WatchedPulls lists the pull requests that can still move a bead, or that a bead has left open.
func (s *Store) WatchedPulls(ctx context.Context) ([]PullRequest, error) {
	return read(ctx, s, func(db *gorm.DB, pulls *[]PullRequest) error {
		return db.Where("watched = 1").Order("number").Find(pulls).Error
	})
}

// unseenPulls reports whether a pull request may have moved on since a yardmaster last ran.
func unseenPulls(db *gorm.DB, y Yard) (bool, error) {
	return exists(db.Model(&PullRequest{}).Where("watched = 1 AND seen_by <> ?", y.MasterID))
}

// SawPulls records that this yardmaster has asked about every pull request, whatever the answer.
func (s *Store) SawPulls(ctx context.Context) error {
	return s.do(ctx, func(t *tx) error {
		seen := t.db.Model(&PullRequest{}).Where("watched = 1 AND seen_by <> ?", t.yard.MasterID).Update("seen_by", t.yard.MasterID)
		if seen.RowsAffected > 0 {
			t.log(YardChanged, "", "looked at the pull requests")
		}
		return seen.Error
	})
}

// Proposed makes a bead wait for its pull request. If the bead has left the queue meanwhile, the pull request is still watched.
func (s *Store) Proposed(ctx context.Context, seen *Bead, p PullRequest, url string) error {
	return s.do(ctx, func(t *tx) error {
		b, err := t.bead(seen.ID)
		if err != nil {
			return err
		}
		p.Bead, p.Commit, p.Watched, p.Closed, p.SeenBy = b.ID, seen.Commit, true, false, t.yard.MasterID
		b.PullRequest = clip(url, bead.MaxTitle)
		t.log(BeadLanding, b.ID, "proposed %s in %s", p.Commit, url)
		if err := t.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&p).Error; err != nil || b.Status != bead.Merging || b.QueueSeq != seen.QueueSeq {
			return err
		}
		// The person is told here, since GitHub does not notify whoever owns the token.
		return t.apply(b, lifecycle.Move{On: lifecycle.Proposed, Reason: "its pull request is open: " + url, Detail: "has passed its tests, and lands when you merge " + url})
	})
}

// followPull applies news of a pull request, unless the bead has offered other work since p was read.
func (s *Store) followPull(ctx context.Context, p PullRequest, change func(*tx, *Bead, *PullRequest) error) error {
	return s.do(ctx, func(t *tx) error {
		var now PullRequest
		if err := t.db.Where("bead = ?", p.Bead).Find(&now).Error; err != nil || now.Number != p.Number || now.Commit != p.Commit || now.Closed != p.Closed {
			return err
		}
		b, err := t.bead(p.Bead)
		if err != nil {
			return err
		}
		return cmp.Or(change(t, b, &now), t.db.Save(&now).Error)
	})
}

// PullMerged makes a bead done, even while an agent works on it again. onto is set if it landed as several commits.
func (s *Store) PullMerged(ctx context.Context, p PullRequest, onto, commit string) error {
	return s.followPull(ctx, p, func(t *tx, b *Bead, p *PullRequest) error {
		p.Watched = false
		t.log(BeadLanding, b.ID, "%s was merged as %s", b.PullRequest, commit)
		if b.Status.Finished() {
			return nil
		}
		b.Flow.Onto = onto
		return t.land([]*Bead{b}, []string{commit})
	})
}

// PullClosed blocks a bead whose pull request has ended without landing it.
func (s *Store) PullClosed(ctx context.Context, p PullRequest, how string) error {
	return s.followPull(ctx, p, func(t *tx, b *Bead, p *PullRequest) error {
		if p.Closed && !b.Status.Finished() {
			return nil
		}
		p.Closed, p.Watched = true, !b.Status.Finished()
		why := fmt.Sprintf("its pull request %s: %s", how, b.PullRequest)
		t.log(BeadLanding, b.ID, "%s", why)
		if b.Status.Finished() {
			return nil
		}
		return t.apply(b, lifecycle.Move{On: lifecycle.PullWasClosed, Reason: why, Detail: "Reopening the pull request puts it back in review."})
	})
}

// PullReopened puts back in review a bead that is blocked only because its pull request was closed.
func (s *Store) PullReopened(ctx context.Context, p PullRequest) error {
	return s.followPull(ctx, p, func(t *tx, b *Bead, p *PullRequest) error {
		p.Closed = false
		t.log(BeadLanding, b.ID, "%s was reopened", b.PullRequest)
		if b.Gate != bead.GatePull {
			return nil
		}
		return t.apply(b, lifecycle.Move{On: lifecycle.Proposed, Reason: "its pull request is open: " + b.PullRequest})
	})
}

// Objection is why a pull request sends its bead back.
type Objection struct {
	Why      string
	Evidence string
	// Reviews are the reviews by people that caused the objection. An objection without any counts as a failure, and costs
	// an attempt.
	Reviews []int64
}

// SendBackFromPull reopens a bead that waits for its pull request.
func (s *Store) SendBackFromPull(ctx context.Context, p PullRequest, o Objection, policy bead.Policy) error {
	return s.followPull(ctx, p, func(t *tx, b *Bead, p *PullRequest) error {
		if !b.AwaitsPull() {
			return nil
		}
		p.Answered = append(p.Answered, o.Reviews...)
		if o.Reviews == nil {
			return t.apply(b, lifecycle.SendBack{Why: o.Why, Evidence: o.Evidence, Policy: policy})
		}
		return t.apply(b, lifecycle.RequestChanges{Why: o.Why, Comments: parts(clip(o.Evidence, 64<<10), 7<<10)})
	})
}

// parts cuts text between words into pieces that a prompt shows whole.
func parts(text string, bytes int) (pieces []string) {
	for len(text) > bytes {
		piece := clip(text, bytes)
		if end := strings.LastIndexAny(piece, " \n"); end > 0 {
			piece = piece[:end+1]
		}
		pieces, text = append(pieces, piece), text[len(piece):]
	}
	return append(pieces, text)
}
