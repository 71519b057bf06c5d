package agent

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxNotice = 400
	// justPassed is how long after a stated time it is still taken as today's.
	justPassed = 10 * time.Minute
	// longestDelay is the longest wait for a reset, which is that of a monthly limit.
	longestDelay = 31 * 24 * time.Hour
	// briefWait is the longest rate limit that a CLI is left to wait out by itself: five seconds, and the jitter that it adds.
	briefWait = 7 * time.Second
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	limitNotice = lazyPattern(`(?i)^(you['’]ve (hit|reached) your [\w -]{0,30}limit|you['’]re out of (extra )?usage|` +
		`(claude (ai )?)?((usage|session|daily|weekly|monthly|opus|sonnet|\d+-hour) )*limit reached)\s*($|[·∙•|.,:—-]|resets)`)
	// spendLimit is the API's refusal, with status 400, once an account has spent what its owner allows.
	spendLimit = lazyPattern(`(?i)reached your specified (workspace )?API usage limits`)
	// modelLimit matches the name of a limit for one model, and each CLI's words for it.
	modelLimit = lazyPattern(`(?i)(opus|sonnet|haiku|fable)( weekly)? limit|^seven_day_(opus|sonnet|haiku|fable)|switch to another model|(capacity|quota) on this model`)
	resetDate  = lazyPattern(`regain access on (\d{4}-\d\d-\d\d at \d\d:\d\d) UTC`)
	resetStamp = lazyPattern(`\|(\d{10})\s*$`)
	resetDelay = lazyPattern(`(?i)(?:again in|retry(?:ing)? (?:in|after)|resets? after) ((?:[\d.]+(?:h|ms|m|s))+)\b`)
	resetClock = lazyPattern(`(?i)(?:resets?|try again) (?:at |on )?(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?(\d{1,2})(?::(\d\d))? ?([ap]m)?\b(?: \(([\w/+-]+)\))?`)
)

// isLimitNotice reports whether text as a whole announces a usage limit. A
// message that merely mentions one is not a notice.
func isLimitNotice(text string) bool {
	return len(text) <= maxNotice && limitNotice().MatchString(strings.TrimSpace(text))
}

// parseReset finds when a limit lifts: "…|1767225600", "resets 1pm
// (Europe/Lisbon)", "resets Apr 23 at 4:30pm (America/Recife)", "try again at
// Dec 26th, 2026 3:46 PM", "regain access on 2027-01-01 at 00:00 UTC" or "retry in 21.5s".
func parseReset(text string, now time.Time) (time.Time, bool) {
	if m := resetStamp().FindStringSubmatch(text); m != nil {
		return time.Unix(int64(number(m[1])), 0), true
	}
	if m := resetDate().FindStringSubmatch(text); m != nil {
		at, err := time.Parse("2006-01-02 at 15:04", m[1])
		return at, err == nil && at.Sub(now).Abs() <= longestDelay
	}
	if m := resetDelay().FindStringSubmatch(text); m != nil {
		wait, err := time.ParseDuration(m[1])
		return now.Add(wait), err == nil && wait <= longestDelay
	}
	m := resetClock().FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, false
	}
	month, day, zone := m[1], m[2], m[6]
	hour, minute, ok := clock(m[3], m[4], m[5])
	if !ok {
		return time.Time{}, false
	}
	if zone != "" {
		place, err := time.LoadLocation(zone)
		if err != nil {
			return time.Time{}, false
		}
		now = now.In(place)
	}
	if month == "" {
		at := time.Date(now.Year(), now.Month(), now.Day(), hour, minute, 0, 0, now.Location())
		if now.Sub(at) > justPassed {
			at = at.AddDate(0, 0, 1)
		}
		return at, true
	}
	date, err := time.Parse("Jan 2", month+" "+day)
	at := time.Date(now.Year(), date.Month(), date.Day(), hour, minute, 0, 0, now.Location())
	// Only a date long past means next year; yesterday's must not pause the yard until then.
	if at.Before(now.AddDate(0, -6, 0)) {
		at = at.AddDate(1, 0, 0)
	}
	return at, err == nil && at.Before(now.AddDate(0, 6, 0))
}

// clock reads "4pm", "4:30pm" or "16:30". A bare number is not a time.
func clock(hours, minutes, half string) (hour, minute int, ok bool) {
	hour, minute = number(hours), number(minutes)
	if half == "" {
		return hour, minute, minutes != "" && hour < 24 && minute < 60
	}
	ok = hour >= 1 && hour <= 12 && minute < 60
	hour %= 12
	if strings.EqualFold(half, "pm") {
		hour += 12
	}
	return hour, minute, ok
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
