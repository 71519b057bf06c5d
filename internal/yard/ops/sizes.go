package ops

import (
	"context"
	"slices"
	"sync"
	"time"

	"railyard/internal/yard/statedir"
)

const (
	sizesKeptFor  = time.Minute
	sizesPatience = 50 * time.Millisecond
)

// Sizes remembers the disk use of workspaces, which can take minutes to measure. Its zero value is ready.
type Sizes struct {
	mu        sync.Mutex
	byPath    map[string]int64
	measured  time.Time
	measuring chan struct{} // closed when the measuring ends; nil while there is none
}

// WorkspacesAtOnce is Workspaces with the sizes as they were last measured, and 0 for those that were not yet.
func (d *Service) WorkspacesAtOnce(ctx context.Context, sizes *Sizes) ([]Workspace, error) {
	all, err := d.workspaces(ctx)
	if measuring := sizes.renew(all); measuring != nil {
		select {
		case <-measuring:
		case <-time.After(sizesPatience):
		}
	}
	sizes.mu.Lock()
	defer sizes.mu.Unlock()
	for i := range all {
		all[i].Bytes = sizes.byPath[all[i].Path]
	}
	return all, err
}

// renew starts to measure if the sizes are old or one is missing.
func (s *Sizes) renew(all []Workspace) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	missing := slices.ContainsFunc(all, func(w Workspace) bool { _, known := s.byPath[w.Path]; return !known })
	if s.measuring != nil || !missing && time.Since(s.measured) < sizesKeptFor {
		return nil
	}
	s.measuring = make(chan struct{})
	go s.measure(slices.Clone(all))
	return s.measuring
}

func (s *Sizes) measure(all []Workspace) {
	byPath := map[string]int64{}
	for _, w := range all {
		byPath[w.Path] = statedir.DiskUse(w.folders...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.measuring)
	s.byPath, s.measured, s.measuring = byPath, time.Now(), nil
}
