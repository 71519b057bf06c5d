package repo

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MarkersError means that some files are still in conflict.
type MarkersError struct{ Paths []string }

func (e *MarkersError) Error() string {
	return fmt.Sprintf("conflicts remain in %s; remove their conflict markers or, for a file that has none, choose with `git add` or `git rm`", strings.Join(e.Paths, ", "))
}

// markers lists the changed files that hold a conflict. A conflict with the yard's own label counts in any file. Other
// marker lines may be a test fixture, so they count only in a file known to have conflicted, and only if the base lacks
// them.
func (w *Workspace) markers(ctx context.Context, st *state, s *snapshot) ([]string, error) {
	var doubtful []string
	found := w.untouched(ctx, st)
	for _, e := range s.changes {
		switch marked, labelled := scanMarkers(filepath.Join(w.Path(), e.path)); {
		case labelled:
			found = append(found, e.path)
		case marked:
			doubtful = append(doubtful, e.path)
		}
	}
	if len(doubtful) == 0 {
		return found, nil
	}
	conflicted, _ := w.unmerged(ctx) // a damaged index knows of none
	conflicted = append(conflicted, st.Conflicts...)
	fresh, err := w.git().diffSince(ctx, st.Base, s.commit, "-G^(<{7,}|>{7,})( |$)")
	for _, e := range fresh {
		if slices.Contains(doubtful, e.path) && slices.Contains(conflicted, e.path) {
			found = append(found, e.path)
		}
	}
	slices.Sort(found)
	return found, err
}

// unmarked returns a stamp for each conflicted file that has no conflict markers.
func (w *Workspace) unmarked(conflicts []string) map[string]string {
	stamps := map[string]string{}
	for _, path := range conflicts {
		if marked, _ := scanMarkers(filepath.Join(w.Path(), path)); !marked {
			stamps[path] = w.stamp(path)
		}
	}
	return stamps
}

// untouched lists the conflicted files without markers that the agent has neither written, removed nor staged.
func (w *Workspace) untouched(ctx context.Context, st *state) []string {
	if len(st.Unmarked) == 0 || len(st.Conflicts) == 0 {
		return nil
	}
	conflicted, _ := w.unmerged(ctx) // a damaged index knows of none
	return slices.DeleteFunc(conflicted, func(path string) bool { return st.Unmarked[path] != w.stamp(path) })
}

func (w *Workspace) stamp(path string) string {
	info, err := os.Lstat(filepath.Join(w.Path(), path))
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// scanMarkers looks for the lines that open and close a conflict. The line of
// equals signs between them also underlines headings, and so proves nothing.
func scanMarkers(path string) (marked, labelled bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false, false
	}
	f, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		line := lines.Bytes()
		if !bytes.HasPrefix(line, []byte("<<<<<<<")) && !bytes.HasPrefix(line, []byte(">>>>>>>")) {
			continue
		}
		marked = true
		label, _, _ := strings.Cut(strings.TrimLeft(string(line), "> "), ":") // a path follows after a rename
		if label == baseLabel || label == pushedLabel {
			return true, true
		}
	}
	return marked, false
}
