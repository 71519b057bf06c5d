package cli

import (
	"cmp"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

var statusStyles = map[bead.Status]style{
	bead.Draft: dim, bead.Ready: cyan, bead.Claimed: yellow, bead.InProgress: yellow, bead.Review: red,
	bead.Merging: yellow, bead.Done: green, bead.Blocked: red, bead.Cancelled: dim,
}

var engineStyles = map[store.EngineStatus]style{
	store.Idle: dim, store.Working: green, store.Paused: yellow, store.Draining: yellow, store.Stalled: red, store.Dead: red,
}

func statusStyle(s bead.Status) style { return cmp.Or(statusStyles[s], normal) }

func statusOf(b *bead.Bead) markup { return statusStyle(b.Counted()).of(b.Counted()) }

// tally reads "2 ready · 5 done", in the order of a bead's life.
func tally(counts map[bead.Status]int) markup {
	var parts []markup
	for _, status := range bead.Statuses {
		if n := counts[status]; n > 0 {
			parts = append(parts, statusStyle(status).of(markupf("%d %s", n, status)))
		}
	}
	return joined(parts...)
}

func plural(n int, thing markup) markup {
	if n != 1 {
		thing += "s"
	}
	return markupf("%d %s", n, thing)
}

func listed(words []string) string { return strings.Join(words, ", ") }

func orDash(s string) markup { return cmp.Or(inert(s), dim.of("-")) }

func shortCommit(hash string) string { return hash[:min(len(hash), 10)] }

// timeOfDay is a local time, with its date unless that is today.
func timeOfDay(t time.Time) string {
	t = t.Local()
	if t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

// span is a length of time in its two largest units.
func span(d time.Duration) markup {
	s := int(max(d, 0).Round(time.Second).Seconds())
	switch {
	case s < 60:
		return markupf("%ds", s)
	case s < 3600:
		return markupf("%dm%02ds", s/60, s%60)
	case s < 86400:
		return markupf("%dh%02dm", s/3600, s/60%60)
	}
	return markupf("%dd%02dh", s/86400, s/3600%24)
}

func minutes(m float64) markup { return span(time.Duration(m * float64(time.Minute))) }

func tokens(n int64) markup {
	switch {
	case n >= 1e6:
		return markupf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return markupf("%.1fk", float64(n)/1e3)
	}
	return inert(n)
}

// dollars never shows an unknown or a small cost as zero.
func dollars(usd *float64, apiEquivalent bool) markup {
	switch {
	case usd == nil:
		return "unknown"
	case apiEquivalent:
		return dollars(usd, false) + " API-equivalent"
	case *usd > 0 && *usd < 0.01:
		return markupf("$%.4f", *usd)
	}
	return markupf("$%.2f", *usd)
}

// costOf says what a sum of dollars stands for, and what it leaves out.
func costOf(c ops.Cost) markup {
	text := dollars(c.CostUSD, c.APIEquivalent)
	if c.CostUSD != nil && c.Unknown > 0 {
		text += markupf(" + %s of unknown cost", plural(c.Unknown, "run"))
	}
	if c.EstimatedUSD > 0 {
		text += markupf(", counted as %s", dollars(&c.EstimatedUSD, false))
	}
	return text
}

func spendOf(c ops.Cost) markup {
	if c.Runs == 0 {
		return "no runs"
	}
	return joined(plural(c.Runs, "run"), minutes(c.Minutes)+" of agent time", "cost "+costOf(c))
}
