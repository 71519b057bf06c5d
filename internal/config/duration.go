package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	day     = 24 * time.Hour
	maxDays = 36500
)

// Duration is a length of time written as "10s", "30m", "1h30m" or "7d".
type Duration struct{ time.Duration }

// UnmarshalText refuses a bare number, whose unit would be a guess.
func (d *Duration) UnmarshalText(text []byte) error {
	length, ok := parseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if !ok {
		return fmt.Errorf("%.60q is not a length of time; write a number and a unit, such as 10s, 30m, 2h or 7d", text)
	}
	d.Duration = length
	return nil
}

func parseDuration(text string) (time.Duration, bool) {
	count, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		length, err := time.ParseDuration(text)
		return length, err == nil && length <= maxDays*day
	}
	days, err := strconv.ParseFloat(count, 64)
	inRange := err == nil && days >= 0 && days <= maxDays
	length, ok := time.Duration(0), true
	if rest != "" {
		length, ok = parseDuration(rest)
	}
	length += time.Duration(days * float64(day))
	return length, ok && inRange && length <= maxDays*day
}

// MarshalText writes what [Duration.String] gives.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// String leaves out units that are zero: "30m", not "30m0s".
func (d Duration) String() string {
	if d.Duration > 0 && d.Duration%day == 0 {
		return fmt.Sprintf("%dd", d.Duration/day)
	}
	text := strings.Replace(d.Duration.String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}
