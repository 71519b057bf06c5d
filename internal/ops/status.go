package ops

import (
	"context"
	"slices"
	"time"

	"railyard/internal/bead"
	"railyard/internal/embedded"
	"railyard/internal/store"
	"railyard/internal/yard"
)

// YardStatus is the yard at a glance.
type YardStatus struct {
	Running    bool                `json:"running"`
	Paused     bool                `json:"paused"`
	Repo       string              `json:"repo"`
	Base       string              `json:"base"`
	State      string              `json:"state_dir"`
	DrainAt    *time.Time          `json:"drain_at"`
	Engines    []*store.Engine     `json:"engines"`
	Yardmaster store.Process       `json:"yardmaster"` // pid 0 if there is none
	Database   embedded.Info       `json:"database"`
	Tmux       Tmux                `json:"tmux"`
	Beads      map[bead.Status]int `json:"beads"`
	Tracks     store.Counts        `json:"tracks"`
	Queue      int                 `json:"queue"`
	Messages   map[string]int      `json:"messages"` // unread, by recipient
	Alerts     []store.Alert       `json:"alerts"`
}

// Tmux says where the yard's windows are.
type Tmux struct {
	Socket  string `json:"socket"`
	Session string `json:"session"`
}

func (d *Desk) status(ctx context.Context, _ None) (s YardStatus, err error) {
	row, err := d.Store.Yard(ctx)
	if err != nil {
		return s, err
	}
	if s.Engines, err = d.Yard.Engines(ctx, false); err != nil {
		return s, err
	}
	if s.Tracks, err = d.Store.Counts(ctx); err != nil {
		return s, err
	}
	if s.Messages, err = d.Store.MessageDepth(ctx); err != nil {
		return s, err
	}
	if s.Alerts, err = d.alerts(ctx); err != nil {
		return s, err
	}
	if s.Yardmaster, err = d.Yard.Master(ctx, row); err != nil {
		return s, err
	}
	s.Running = slices.ContainsFunc(s.Engines, func(e *store.Engine) bool { return !d.Yard.Lost(e) }) || s.Yardmaster.PID != 0 || d.Yard.Kept()
	s.Paused, s.DrainAt, s.Base = row.Paused, row.DrainAt, d.Yard.Base(row)
	s.Repo, s.State, s.Database = d.Yard.Repo.String(), d.Yard.Dir, d.Yard.Database()
	s.Tmux = Tmux{d.Yard.TmuxSocket(), yard.TmuxSession}
	s.Beads = map[bead.Status]int{}
	for _, status := range bead.Statuses {
		s.Beads[status] = s.Tracks.Total(status)
	}
	s.Queue = s.Beads[bead.Merging]
	for _, name := range d.Yard.Config().TrackNames() {
		if s.Tracks[name] == nil {
			s.Tracks[name] = map[bead.Status]int{}
		}
	}
	// A broken config shows at once, even where no yardmaster has raised it yet.
	raised := slices.ContainsFunc(s.Alerts, func(a store.Alert) bool { return a.Scope == store.ConfigScope })
	if trouble := d.Yard.ConfigTrouble(); trouble != "" && !raised {
		s.Alerts = append(s.Alerts, store.Alert{Scope: store.ConfigScope, Kind: store.BadConfig, Message: trouble, Since: d.Yard.ConfigEdited()})
	}
	return s, nil
}

// alerts leaves out that of a day's budget once midnight or a new limit has lifted it, which a stopped yard does not notice.
func (d *Desk) alerts(ctx context.Context) ([]store.Alert, error) {
	alerts, err := d.Store.Alerts(ctx)
	day := slices.IndexFunc(alerts, func(a store.Alert) bool { return a.Scope == store.DayScope })
	if day < 0 {
		return alerts, err
	}
	spend, err := d.Store.Spend(ctx, d.Yard.Today())
	if spend.Exhausted(d.Yard.Budget()) == "" {
		alerts = slices.Delete(alerts, day, day+1)
	}
	return alerts, err
}
