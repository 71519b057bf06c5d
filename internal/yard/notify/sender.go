package notify

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
)

const (
	// A new target hears of the last minute too, since engines may be quicker to start than it is.
	newTargetHears = time.Minute
	// shelfLife is how long delivery of a notice is retried. overdue is how long delivery may fail before an alert is raised.
	shelfLife = 24 * time.Hour
	overdue   = time.Minute

	firstRetry, lastRetry = time.Second, 5 * time.Minute
)

// sender serves one target, in the order of events.
type sender struct {
	yard     *yard.Yard
	store    *store.Store
	upTo     int64 // all before is delivered
	failures int   // in a row
	retryAt  time.Time
}

// keyOf names a target's cursor and alert. It stays the same when a secret's value or the list of events changes.
func keyOf(t config.Target) alert.Scope {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", t.Webhook, t.WebhookSecret, t.Command))
	return alert.Scope(fmt.Sprintf("notify/%x", digest[:8]))
}

func (c *sender) due(latest int64) bool { return c.upTo < latest && time.Now().After(c.retryAt) }

// deliverDue delivers what waits, and sets the time of the next try if that fails.
func (c *sender) deliverDue(ctx context.Context, t config.Target) error {
	err := c.deliver(ctx, t)
	if err == nil {
		c.failures = 0
		return nil
	}
	c.failures++
	wait := bead.Backoff(c.failures, firstRetry, lastRetry)
	if r, ok := errors.AsType[*refusal](err); ok {
		wait = max(wait, min(r.retryAfter, time.Hour))
	}
	c.retryAt = time.Now().Add(wait)
	return err
}

func (c *sender) deliver(ctx context.Context, t config.Target) error {
	key := keyOf(t)
	cursor, err := c.cursor(ctx, key)
	if err != nil {
		return err
	}
	news, err := c.store.News(ctx, cursor, shelfLife)
	if err != nil {
		return err
	}
	for _, item := range news.Items {
		if err := c.tell(ctx, t, item); err != nil {
			return err
		}
		if err := c.store.SetCursor(ctx, string(key), item.Seq); err != nil {
			return err
		}
	}
	c.upTo = news.UpTo
	return errors.Join(c.store.SetCursor(ctx, string(key), news.UpTo), clearAlerts(ctx, c.store, func(s alert.Scope) bool { return s == key }))
}

// cursor reads a target's cursor. A new target's cursor is stored at once, so that notices which fail to reach it are
// still due later.
func (c *sender) cursor(ctx context.Context, key alert.Scope) (int64, error) {
	cursor, known, err := c.store.Cursor(ctx, string(key))
	if known || err != nil {
		return cursor, err
	}
	recent, err := c.store.News(ctx, 0, newTargetHears)
	if err != nil {
		return 0, err
	}
	cursor = recent.UpTo
	if len(recent.Items) > 0 {
		cursor = recent.Items[0].Seq - 1
	}
	return cursor, c.store.SetCursor(ctx, string(key), cursor)
}

func (c *sender) tell(ctx context.Context, t config.Target, item store.NewsItem) error {
	occasion, text := describe(item)
	if occasion == "" || !t.Wants(occasion) {
		return nil
	}
	n := Notice{ID: item.Seq, Event: occasion, Yard: filepath.Base(c.yard.Config().Dir()), At: item.At}
	n.Text = inert(c.yard.Secrets.Mask("[" + n.Yard + "] " + text))
	if item.Bead != nil {
		n.Bead = item.Bead.ID
	}
	err := send(ctx, c.yard, t, n)
	if err == nil {
		return nil
	}
	failure := fmt.Errorf("notifications do not reach %s: %w", label(t), err)
	if item.Age > overdue {
		return errors.Join(failure, c.store.Raise(ctx, keyOf(t), alert.Undelivered, c.yard.Secrets.Mask(failure.Error())+"; each is tried for a day, so check `notify:` in the config"))
	}
	return failure
}
