package ops

import (
	"context"
	"slices"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/store/embedded"
	"railyard/internal/yard"
	"railyard/internal/yard/statedir"
)

// YardStatus is the yard at a glance.
type YardStatus struct {
	Running    bool                `json:"running"`
	Paused     bool                `json:"paused"`
	Repo       string              `json:"repo"`
	Base       string              `json:"base"`
	Trial      *yard.Trial         `json:"trial,omitempty"` // set while `--base` stands in for the real base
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
	Alerts     []alert.Alert       `json:"alerts"`
}

// Tmux says where the yard's windows are.
type Tmux struct {
	Socket  string `json:"socket"`
	Session string `json:"session"`
}

func (d *Service) status(ctx context.Context, _ None) (s YardStatus, err error) {
	row, err := d.store.Yard(ctx)
	if err != nil {
		return s, err
	}
	s.Engines, err = d.Yard.Fleet().Engines(ctx, false)
	if err != nil {
		return s, err
	}
	s.Tracks, err = d.store.Counts(ctx)
	if err != nil {
		return s, err
	}
	s.Messages, err = d.store.MessageDepth(ctx)
	if err != nil {
		return s, err
	}
	s.Alerts, err = d.alerts(ctx)
	if err != nil {
		return s, err
	}
	s.Yardmaster, err = d.Yard.Fleet().Master(ctx, row)
	if err != nil {
		return s, err
	}
	s.Running = slices.ContainsFunc(s.Engines, func(e *store.Engine) bool { return !d.Yard.Fleet().Lost(e) }) || s.Yardmaster.PID != 0 || d.Yard.State.Kept()
	s.Paused, s.DrainAt, s.Base = row.Paused, row.DrainAt, d.Yard.Settings.Base(row)
	s.Trial = d.Yard.Trial(ctx, row)
	s.Repo, s.State, s.Database = d.Yard.Repo.String(), d.Yard.State.Dir, d.Yard.Database()
	s.Tmux = Tmux{d.Yard.State.TmuxSocket(), statedir.TmuxSession}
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
	raised := slices.ContainsFunc(s.Alerts, func(a alert.Alert) bool { return a.Scope == alert.ConfigScope })
	if trouble := d.Yard.Settings.Trouble(); trouble != "" && !raised {
		s.Alerts = append(s.Alerts, alert.Alert{Scope: alert.ConfigScope, Kind: alert.BadConfig, Message: trouble, Since: d.Yard.Settings.Edited()})
	}
	return s, nil
}

// alerts lists the active alerts. It leaves out the daily budget alert once midnight or a new limit has lifted it, since
// a stopped yard does not clear that alert itself.
func (d *Service) alerts(ctx context.Context) ([]alert.Alert, error) {
	alerts, err := d.store.Alerts(ctx)
	day := slices.IndexFunc(alerts, func(a alert.Alert) bool { return a.Scope == alert.DayScope })
	if day < 0 {
		return alerts, err
	}
	spend, err := d.store.Spend(ctx, d.Yard.Settings.Today())
	if spend.Exhausted(d.Yard.Settings.Budget()) == "" {
		alerts = slices.Delete(alerts, day, day+1)
	}
	return alerts, err
}
