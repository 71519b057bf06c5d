package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Span is what one bead added to the base: the commits after Onto, up to Tip. Without Onto it is Tip alone.
type Span struct{ Onto, Tip Commit }

func (s Span) before() string { return string(cmp.Or(s.Onto, s.Tip+"^")) }

// Landing is a commit on the base's first-parent line, with the beads that its trailers name.
type Landing struct {
	Commit, Bead string
	Reverts      []string
}

// Landings lists the base's landings, oldest first.
func (r *Repo) Landings(ctx context.Context, base string) ([]Landing, error) {
	tip, err := r.Fetch(ctx, base)
	if err != nil {
		return nil, err
	}
	const trailer = "%%x00%%(trailers:key=%s,valueonly,unfold,separator=%%x20)"
	format := "--format=%H" + fmt.Sprintf(trailer+trailer, "Bead", "Reverts")
	log, err := r.inMirror(ctx, "log", "--first-parent", "--reverse", "--grep=^Bead: ", format, string(tip), "--")
	var landings []Landing
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.Split(line, "\x00"); len(fields) == 3 && fields[1] != "" {
			landings = append(landings, Landing{fields[0], fields[1], strings.Fields(fields[2])})
		}
	}
	return landings, err
}

// RebasedOnto returns the commit that several of head's were replayed onto, if that is how tip came about.
// A rebase keeps each commit's author, date and subject.
func (r *Repo) RebasedOnto(ctx context.Context, head, tip Commit) (Commit, error) {
	const identity = "%ae %at %s"
	log, err := r.inMirror(ctx, "log", "--no-merges", "--format="+identity, string(tip+".."+head), "--")
	originals := strings.Split(log, "\n")
	if err != nil || len(originals) < 2 {
		return "", err
	}
	log, err = r.inMirror(ctx, "log", "--first-parent", fmt.Sprint("--max-count=", len(originals)+1), "--format=%H "+identity, string(tip), "--")
	for replayed, line := range strings.Split(log, "\n") {
		c, who, _ := strings.Cut(line, " ")
		if i := slices.Index(originals, who); i >= 0 {
			originals = slices.Delete(originals, i, i+1)
		} else if replayed > 1 {
			return Commit(c), err
		} else {
			break
		}
	}
	return "", err
}
