package demo

import (
	"context"
	"encoding/json"
	"strings"

	"railyard/internal/rules/bead"
)

// Result is what the demo's yard did.
type Result struct {
	Scripted bool         `json:"scripted"` // always true: no model was called
	Dir      string       `json:"dir"`      // empty once it is removed
	Beads    []*bead.Bead `json:"beads"`
	Commits  []Commit     `json:"commits"` // main's first-parent line, newest first
	Next     []Suggestion `json:"next"`
}

// Commit is one line of the git log.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Suggestion is a command to try in the demo's folder.
type Suggestion struct {
	Command string `json:"command"`
	Shows   string `json:"shows"`
}

func (s stage) result(ctx context.Context) (Result, error) {
	r := Result{Scripted: true, Next: []Suggestion{}}
	log, err := s.output(ctx, "git", "log", "--first-parent", "--format=%h %s", "main")
	if err != nil {
		return r, err
	}
	for line := range strings.Lines(string(log)) {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		r.Commits = append(r.Commits, Commit{id, subject})
	}
	beads, err := s.output(ctx, s.ry, "bead", "list", "--status", "done", "--json")
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(beads, &r.Beads)
}

// keptIn notes that the folder stays, and what there is to see in it.
func (r *Result) keptIn(dir string) {
	r.Dir = dir
	r.Next = append(r.Next, Suggestion{"./ry report", "what landed, with summaries and diffstats"})
	for _, b := range r.Beads {
		if b.Attempts+b.Conflicts > 0 {
			r.Next = append(r.Next, Suggestion{"./ry history " + b.ID, "why \"" + b.Title + "\" went back"})
		}
		if b.Workflow != bead.Direct {
			r.Next = append(r.Next, Suggestion{"./ry bead show " + b.ID, "the planned bead's phases, steps and documents"})
		}
	}
	r.Next = append(r.Next, Suggestion{"sh rail/cli/rail fare Oxford", "the program that the yard built"})
}
