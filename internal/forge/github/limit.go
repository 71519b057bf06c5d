package github

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"railyard/internal/rules/bead"
)

// Limited means that GitHub wants no request before a time.
type Limited struct{ Until time.Time }

func (l *Limited) Error() string {
	return "its rate limit is reached; try again after " + l.Until.Local().Format(time.TimeOnly+" MST")
}

// limiter keeps both of GitHub's rate limits: the hourly one, and the secondary ones on bursts.
type limiter struct {
	until   time.Time
	strikes int // refusals in a row that named no time
}

func (l *limiter) check(now time.Time) error {
	if now.Before(l.until) {
		return &Limited{l.until}
	}
	return nil
}

// note reads a reply's limits, and fails if it was refused for one.
func (l *limiter) note(resp *http.Response, body []byte, now time.Time) error {
	var wait time.Duration
	seconds, err := strconv.Atoi(resp.Header.Get("Retry-After"))
	told, spent := err == nil, resp.Header.Get("X-RateLimit-Remaining") == "0"
	refused := resp.StatusCode == http.StatusTooManyRequests ||
		resp.StatusCode == http.StatusForbidden && (told || spent || bytes.Contains(bytes.ToLower(body), []byte("rate limit")))
	switch {
	case told:
		wait = time.Duration(min(seconds, 86400)) * time.Second
	case spent:
		wait = untilReset(resp.Header, now)
	case refused:
		l.strikes++
		wait = bead.Backoff(l.strikes, time.Minute, time.Hour)
	default:
		l.strikes = 0
		return nil
	}
	l.until = now.Add(max(wait, time.Second))
	if refused {
		return &Limited{l.until}
	}
	return nil
}

// untilReset goes by GitHub's clock, which need not agree with this machine's.
func untilReset(h http.Header, now time.Time) time.Duration {
	reset, err := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil {
		return time.Minute
	}
	if theirs, err := http.ParseTime(h.Get("Date")); err == nil {
		now = theirs
	}
	return min(time.Unix(reset, 0).Sub(now)+time.Second, time.Hour)
}

const (
	tries = 3
	// patience is the longest rate limit that is waited out while a person watches.
	patience = 2 * time.Minute
)

// Patiently calls fn again after a short rate limit or a passing fault, and announces each wait.
func Patiently(ctx context.Context, announce func(cause error, wait time.Duration), fn func() error) error {
	for try := 1; ; try++ {
		err := fn()
		wait := bead.Backoff(try, time.Second, patience)
		limit, limited := errors.AsType[*Limited](err)
		if limited {
			wait = time.Until(limit.Until)
		}
		if try == tries || wait > patience || !limited && !passes(err) {
			return err
		}
		announce(err, wait)
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func passes(err error) bool {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status >= http.StatusInternalServerError
	}
	return Unreachable(err)
}

// Unreachable reports whether a request got no answer, so that the next would fare no better.
func Unreachable(err error) bool {
	return errors.As(err, new(net.Error)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
