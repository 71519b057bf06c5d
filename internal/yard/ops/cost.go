package ops

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/sys/suggest"
)

// Grouping is what costs are summed by.
type Grouping string

// The groupings.
const (
	ByBead  Grouping = "bead"
	ByEpic  Grouping = "epic"
	ByTrack Grouping = "track"
	ByRole  Grouping = "role"
	ByPhase Grouping = "phase"
	ByModel Grouping = "model"
	ByDay   Grouping = "day"
)

// Groupings lists them as they are typed.
var Groupings = []string{string(ByBead), string(ByEpic), string(ByTrack), string(ByRole), string(ByPhase), string(ByModel), string(ByDay)}

// Cost is the sum of some runs.
type Cost struct {
	Key          string   `json:"key"`
	Title        string   `json:"title,omitempty"`
	Runs         int      `json:"runs"`
	Minutes      float64  `json:"minutes"`
	InputTokens  int64    `json:"input_tokens"`
	OutputTokens int64    `json:"output_tokens"`
	CachedTokens int64    `json:"cached_tokens"`
	CostUSD      *float64 `json:"cost_usd"`      // of the runs whose cost is known; nil if none is
	Unknown      int      `json:"unknown_runs"`  // runs whose cost is unknown
	EstimatedUSD float64  `json:"estimated_usd"` // what those count for against budgets
	// APIEquivalent means that a subscription paid for some of the runs.
	APIEquivalent bool `json:"api_equivalent"`
}

func (c *Cost) add(r store.Run) {
	c.Runs++
	c.Minutes += r.Minutes
	c.InputTokens += r.InputTokens
	c.OutputTokens += r.OutputTokens
	c.CachedTokens += r.CachedTokens
	if r.CostUSD == nil {
		c.Unknown++
		if r.EndedAt != nil {
			c.EstimatedUSD += r.ChargedUSD
		}
		return
	}
	c.CostUSD = new(*r.CostUSD + *cmp.Or(c.CostUSD, new(0.0)))
	c.APIEquivalent = c.APIEquivalent || r.APIEquivalent
}

// Costs sums the runs since a time, or all, by one of Groupings. It also returns their total.
func (d *Service) Costs(ctx context.Context, by Grouping, since time.Time) (groups []Cost, total Cost, err error) {
	groups, total, err = d.UntitledCosts(ctx, by, since)
	if err != nil {
		return nil, total, err
	}
	return groups, total, d.TitleCosts(ctx, by, groups)
}

// UntitledCosts is Costs for a caller that shows few of the groups. Titles take longer than the sums.
func (d *Service) UntitledCosts(ctx context.Context, by Grouping, since time.Time) (groups []Cost, total Cost, err error) {
	by = by.folded()
	if !slices.Contains(Groupings, string(by)) {
		return nil, total, bead.Invalidf("costs cannot be grouped by %q; %s", by, suggest.Hint(string(by), Groupings))
	}
	runs, err := d.store.Runs(ctx, store.RunFilter{Since: since})
	if err != nil {
		return nil, total, err
	}
	var beads map[string]*bead.Bead
	if by == ByEpic {
		beads, err = d.store.Lineage(ctx, runs)
		if err != nil {
			return nil, total, err
		}
	}
	groups, index := []Cost{}, map[string]int{}
	for _, r := range runs {
		if !r.Launched {
			continue
		}
		for _, key := range by.keys(r, beads) {
			if _, seen := index[key]; !seen {
				index[key], groups = len(groups), append(groups, Cost{Key: key})
			}
			groups[index[key]].add(r)
		}
		total.add(r)
	}
	return groups, total, nil
}

// TitleCosts fills in the titles of groups that are beads.
func (d *Service) TitleCosts(ctx context.Context, by Grouping, groups []Cost) error {
	by = by.folded()
	if by != ByBead && by != ByEpic {
		return nil
	}
	ids := make([]string, len(groups))
	for i, g := range groups {
		ids[i] = g.Key
	}
	titles, err := d.store.Titles(ctx, ids)
	for i, id := range ids {
		groups[i].Title = titles[id]
	}
	return err
}

func (g Grouping) folded() Grouping { return Grouping(strings.ToLower(string(g))) }

// keys are the groups of a run. It counts for every epic above its bead, so the groups of nested epics overlap.
func (g Grouping) keys(r store.Run, beads map[string]*bead.Bead) (keys []string) {
	if g != ByEpic {
		return []string{g.key(r)}
	}
	for b := beads[r.Bead]; b != nil; b = beads[b.Parent] {
		if b.Type == bead.Epic {
			keys = append(keys, b.ID)
		}
	}
	if keys == nil {
		return []string{""}
	}
	return keys
}

// key is the one group of a run; "" if it belongs to none.
func (g Grouping) key(r store.Run) string {
	switch g {
	case ByBead:
		return r.Bead
	case ByTrack:
		return r.Track
	case ByRole:
		return r.Role
	case ByPhase:
		return string(r.Phase)
	case ByModel:
		return cmp.Or(r.Model, r.Runtime)
	}
	return r.Day
}
