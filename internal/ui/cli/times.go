package cli

import (
	"errors"
	"time"

	"railyard/internal/config"
	"railyard/internal/yard/ops"
)

var (
	dateLayouts  = []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly}
	clockLayouts = []string{"15:04", time.TimeOnly}
)

// direction is the side of now on which an age or a time of day lies.
type direction int

const (
	past   direction = -1
	future direction = 1
)

// parseTime reads a date, a length of time from now, or the nearest such time of day.
func parseTime(text string, now time.Time, side direction) (time.Time, bool) {
	if d, err := parseDuration(text); err == nil {
		return now.Add(time.Duration(side) * d), true
	}
	for _, layout := range dateLayouts {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, true
		}
	}
	for _, layout := range clockLayouts {
		if c, err := time.Parse(layout, text); err == nil {
			t := time.Date(now.Year(), now.Month(), now.Day(), c.Hour(), c.Minute(), c.Second(), 0, now.Location())
			if t.Compare(now) != int(side) {
				t = t.AddDate(0, 0, int(side))
			}
			return t, true
		}
	}
	return time.Time{}, false
}

func parseDuration(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	var days config.Duration
	if err := days.UnmarshalText([]byte(text)); err != nil || days.Duration < 0 {
		return 0, errors.New("it takes a length of time such as 90s, 30m or 7d")
	}
	return days.Duration, nil
}

func parseUntil(text string) (time.Time, error) {
	now := time.Now()
	if t, ok := parseTime(text, now, future); ok && t.After(now) {
		return t, nil
	}
	return time.Time{}, errors.New("it takes a time to come: 07:00, 8h or 2030-01-31T07:00:00Z")
}

func parseSince(text string) (time.Time, error) {
	if t, ok := parseTime(text, time.Now(), past); ok {
		return t, nil
	}
	return time.Time{}, errors.New("it takes an age or a time: 24h, 7d, 18:00 or 2030-01-31")
}

// parsePast treats anything that is not a time as a Dolt revision.
func parsePast(text string) (ops.Past, error) {
	if t, ok := parseTime(text, time.Now(), past); ok {
		return ops.Past{At: t}, nil
	}
	return ops.Past{Revision: text}, nil
}
