package ops

import (
	"cmp"
	"context"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
)

// Past names an earlier state of the yard. The zero value is now.
type Past struct {
	At       time.Time
	Revision string // a Dolt revision, such as HEAD~1
}

// at calls read with the store as it was then.
func at[T any](ctx context.Context, d *Service, p Past, read func(*store.Store) (T, error)) (result T, err error) {
	var s *store.Store
	switch {
	case p.Revision != "":
		s, err = d.store.AtRevision(ctx, p.Revision)
	case !p.At.IsZero():
		s, err = d.store.AsOf(ctx, p.At)
	default:
		return read(d.store)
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
	Failure  *Failure             `json:"failure,omitempty"`
	WorkflowState
}

func (d *Service) show(ctx context.Context, in ShowArgs) (Detail, error) {
	return at(ctx, d, in.AsOf, func(s *store.Store) (detail Detail, err error) {
		detail.Bead, err = s.Bead(ctx, in.ID)
		if err != nil {
			return detail, err
		}
		detail.Failure = failureOf(detail.Bead)
		detail.Progress, err = s.Progress(ctx, detail.ID, 0)
		if err != nil {
			return detail, err
		}
		detail.WorkflowState, err = workflowStateOf(ctx, s, detail.Bead)
		if err != nil {
			return detail, err
		}
		if d.Rights == nil {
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

func (d *Service) list(ctx context.Context, in ListArgs) (_ []*bead.Bead, err error) {
	in.Track, err = d.trackName(ctx, in.Track)
	if err != nil {
		return nil, err
	}
	return at(ctx, d, in.AsOf, func(s *store.Store) ([]*bead.Bead, error) { return s.Beads(ctx, in.Filter) })
}

// trackName returns the full name of a track that is configured, or that still has beads. An empty name stays empty.
func (d *Service) trackName(ctx context.Context, typed string) (string, error) {
	track, unknown := d.Yard.Config().Track(typed)
	if typed == "" || unknown == nil {
		return track.Name, nil
	}
	counts, err := d.store.Counts(ctx)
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

func (d *Service) ready(ctx context.Context, in ReadyArgs) ([]*bead.Bead, error) {
	track, err := d.trackName(ctx, in.Track)
	if err != nil {
		return nil, err
	}
	tracks := d.Yard.Config().TrackNames()
	if track != "" {
		tracks = []string{track}
	}
	return d.store.ReadyBeads(ctx, tracks, d.Yard.Config().ClaimOrder, in.Limit)
}

func (d *Service) children(ctx context.Context, id string) ([]*bead.Bead, error) {
	parent, err := d.store.Bead(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.store.Beads(ctx, store.Filter{Parent: parent.ID})
}

func (d *Service) links(ctx context.Context, id string) ([]store.Link, error) {
	return d.store.Links(ctx, id)
}

// runs lists a bead's runs, or all runs if id is empty, oldest first.
func (d *Service) runs(ctx context.Context, id string) ([]store.Run, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.store.Runs(ctx, store.RunFilter{Bead: id})
}

// promptsListed bounds the size of a list of runs; `ry logs RUN --raw` shows any prompt.
const promptsListed = 200

// runsWithPrompts is runs, with the prompts of the latest.
func (d *Service) runsWithPrompts(ctx context.Context, id string) ([]store.Run, error) {
	runs, err := d.runs(ctx, id)
	for i := max(len(runs)-promptsListed, 0); i < len(runs) && err == nil; i++ {
		runs[i].Prompt, err = d.store.Prompt(ctx, runs[i].ID)
	}
	return runs, err
}

// fullID expands a bead's id from a prefix. An empty id stays empty.
func (d *Service) fullID(ctx context.Context, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	b, err := d.store.Bead(ctx, typed)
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

func (d *Service) logs(ctx context.Context, in LogArgs) (page LogPage, err error) {
	if id := strings.ToLower(in.ID); store.IsRun(id) {
		page.Run, err = d.store.Run(ctx, id)
	} else {
		page.Run, err = d.latestRun(ctx, id)
	}
	if err != nil {
		return page, err
	}
	page.Lines, err = d.store.Logs(ctx, page.Run.ID, in.After, logPageLines)
	return page, err
}

func (d *Service) latestRun(ctx context.Context, id string) (*store.Run, error) {
	runs, err := d.runs(ctx, cmp.Or(id, " "))
	// A run that asks about its own bead, as the supervisor does, means the run before it.
	if d.Rights != nil && len(runs) > 1 && runs[len(runs)-1].ID == d.Rights.Run.ID {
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
func (d *Service) History(ctx context.Context, id string, last int) ([]store.Event, error) {
	id, err := d.fullID(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.store.Events(ctx, store.EventFilter{Bead: id, Last: last})
}

// Export lists all beads in the form that Create takes, keyed by their ids.
func (d *Service) Export(ctx context.Context) ([]bead.Spec, error) {
	beads, err := d.store.Beads(ctx, store.Filter{})
	specs := make([]bead.Spec, len(beads))
	for i, b := range beads {
		specs[i] = b.Spec()
	}
	return specs, err
}
