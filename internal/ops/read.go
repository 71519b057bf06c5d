package ops

import (
	"cmp"
	"context"
	"strings"
	"time"

	"railyard/internal/bead"
	"railyard/internal/store"
)

// Past names an earlier state of the yard. The zero value is now.
type Past struct {
	At       time.Time
	Revision string // a Dolt revision, such as HEAD~1
}

// at calls read with the store as it was then.
func at[T any](ctx context.Context, d *Desk, p Past, read func(*store.Store) (T, error)) (result T, err error) {
	var s *store.Store
	switch {
	case p.Revision != "":
		s, err = d.Store.AtRevision(ctx, p.Revision)
	case !p.At.IsZero():
		s, err = d.Store.AsOf(ctx, p.At)
	default:
		return read(d.Store)
	}
	if err != nil {
		return result, err
	}
	defer s.Close()
	return read(s)
}

// ShowArgs name the bead to show.
type ShowArgs struct {
	ID   string
	AsOf Past
}

// Detail is a bead with its notes, newest first, and the number of its children by status.
type Detail struct {
	*bead.Bead
	Progress []store.BeadProgress `json:"progress"`
	Children map[bead.Status]int  `json:"children"`
	Journey
}

func (d *Desk) show(ctx context.Context, in ShowArgs) (Detail, error) {
	return at(ctx, d, in.AsOf, func(s *store.Store) (detail Detail, err error) {
		if detail.Bead, err = s.Bead(ctx, in.ID); err != nil {
			return detail, err
		}
		if detail.Progress, err = s.Progress(ctx, detail.ID, 0); err != nil {
			return detail, err
		}
		if detail.Journey, err = journeyOf(ctx, s, detail.Bead); err != nil {
			return detail, err
		}
		if d.Scope == nil {
			d.Viewed(detail.ID)
		}
		children, err := s.Beads(ctx, store.Filter{Parent: detail.ID})
		detail.Children = map[bead.Status]int{}
		for _, child := range children {
			detail.Children[child.Counted()]++
		}
		return detail, err
	})
}

// ListArgs select the beads to list.
type ListArgs struct {
	store.Filter
	AsOf Past
}

func (d *Desk) list(ctx context.Context, in ListArgs) (_ []*bead.Bead, err error) {
	if in.Track, err = d.trackName(ctx, in.Track); err != nil {
		return nil, err
	}
	return at(ctx, d, in.AsOf, func(s *store.Store) ([]*bead.Bead, error) { return s.Beads(ctx, in.Filter) })
}

// trackName spells out a track that is configured, or that still has beads. None stays none.
func (d *Desk) trackName(ctx context.Context, typed string) (string, error) {
	track, unknown := d.Yard.Config().Track(typed)
	if typed == "" || unknown == nil {
		return track.Name, nil
	}
	counts, err := d.Store.Counts(ctx)
	if err != nil || counts[typed] != nil {
		return typed, err
	}
	return "", bead.Invalid(unknown.Error())
}

// ReadyArgs select claimable beads. A limit of 0 is none.
type ReadyArgs struct {
	Track string
	Limit int
}

func (d *Desk) ready(ctx context.Context, in ReadyArgs) ([]*bead.Bead, error) {
	track, err := d.trackName(ctx, in.Track)
	if err != nil {
		return nil, err
	}
	tracks := d.Yard.Config().TrackNames()
	if track != "" {
		tracks = []string{track}
	}
	return d.Store.ReadyBeads(ctx, tracks, in.Limit)
}

func (d *Desk) children(ctx context.Context, id string) ([]*bead.Bead, error) {
	parent, err := d.Store.Bead(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.Store.Beads(ctx, store.Filter{Parent: parent.ID})
}

func (d *Desk) links(ctx context.Context, id string) ([]store.Link, error) {
	return d.Store.Links(ctx, id)
}

// runs lists a bead's runs, or all runs if id is empty, oldest first.
func (d *Desk) runs(ctx context.Context, id string) ([]store.Run, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.Store.Runs(ctx, store.RunFilter{Bead: id})
}

// promptsListed bounds the size of a list of runs; `ry logs RUN --raw` shows any prompt.
const promptsListed = 200

// runsWithPrompts is runs, with the prompts of the latest.
func (d *Desk) runsWithPrompts(ctx context.Context, id string) ([]store.Run, error) {
	runs, err := d.runs(ctx, id)
	for i := max(len(runs)-promptsListed, 0); i < len(runs) && err == nil; i++ {
		runs[i].Prompt, err = d.Store.Prompt(ctx, runs[i].ID)
	}
	return runs, err
}

// fullID spells out a bead's id. None stays none.
func (d *Desk) fullID(ctx context.Context, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	b, err := d.Store.Bead(ctx, typed)
	if err != nil {
		return "", err
	}
	return b.ID, nil
}

// LogArgs name a run, or a bead for its latest run, and the last line already seen.
type LogArgs struct {
	ID    string
	After int64
}

// LogPage is the next lines of a run's log. An empty page of an ended run is the end.
type LogPage struct {
	Run   *store.Run       `json:"run"`
	Lines []store.AgentLog `json:"lines"`
}

const logPageLines = 500

func (d *Desk) logs(ctx context.Context, in LogArgs) (page LogPage, err error) {
	if id := strings.ToLower(in.ID); store.IsRun(id) {
		page.Run, err = d.Store.Run(ctx, id)
	} else {
		page.Run, err = d.latestRun(ctx, id)
	}
	if err != nil {
		return page, err
	}
	page.Lines, err = d.Store.Logs(ctx, page.Run.ID, in.After, logPageLines)
	return page, err
}

func (d *Desk) latestRun(ctx context.Context, id string) (*store.Run, error) {
	runs, err := d.runs(ctx, cmp.Or(id, " "))
	// A run that asks about its own bead, as the supervisor does, means the run before it.
	if d.Scope != nil && len(runs) > 1 && runs[len(runs)-1].ID == d.Scope.Run.ID {
		runs = runs[:len(runs)-1]
	}
	if err != nil || len(runs) == 0 {
		return nil, cmp.Or[error](err, notFound(id+" has had no run yet; `ry why "+id+"` says what it waits for"))
	}
	return &runs[len(runs)-1], nil
}

type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return store.ErrNotFound }

// History lists who changed what, oldest first: of one bead, or the yard's last events.
func (d *Desk) History(ctx context.Context, id string, last int) ([]store.Event, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.Store.Events(ctx, store.EventFilter{Bead: id, Last: last})
}

// Export lists all beads in the form that Create takes, keyed by their ids.
func (d *Desk) Export(ctx context.Context) ([]bead.Spec, error) {
	beads, err := d.Store.Beads(ctx, store.Filter{})
	specs := make([]bead.Spec, len(beads))
	for i, b := range beads {
		specs[i] = b.Spec()
	}
	return specs, err
}
