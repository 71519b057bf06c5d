package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/ui/exit"
)

// longestNight is when a yard that has not finished is stopped.
const longestNight minutes = 30 * 60

// staging is the yard on which a model is played.
type staging struct {
	engines int
	config  string // more lines for railyard.yaml
	opaque  bool   // the track has no `results` and no `retest`
}

// outcome is what a yard made of a model.
type outcome struct {
	took, floor minutes
	landed      int
	events      map[event]int
}

func (o outcome) ratio() float64 { return float64(o.took / o.floor) }

// player is the command with which a yard starts this program in one of its parts.
func player(part string) string {
	self, _ := os.Executable() // on Linux, it is known
	return "'" + strings.ReplaceAll(self, "'", `'\''`) + "' " + part
}

// stage plays a model on a fresh yard. A wrong result is an error; work that is left is not.
func (b *bench) stage(ctx context.Context, m model, on staging) (outcome, error) {
	s := setup{agent: player("play-agent"), test: player("play-test"), config: on.config}
	if !on.opaque {
		s.track = fmt.Sprintf("results: results.xml, retest: %q", player("play-retest"))
	}
	return withRig(ctx, b, s, func(r *rig) (outcome, error) {
		if err := r.prepareFor(ctx, m); err != nil {
			return outcome{}, err
		}
		limited, cancel := context.WithTimeout(ctx, m.real(longestNight))
		defer cancel()
		took, err := r.time(limited, fmt.Sprintf("ry work --json --engines %d", on.engines))
		ended, exited := errors.AsType[*exec.ExitError](err)
		if leftWork := limited.Err() != nil || exited && ended.ExitCode() == exit.WorkLeft; err != nil && !leftWork {
			return outcome{}, err
		}
		o := outcome{took: minutes(ratio(took, m.Minute)), floor: m.floor(on.engines), events: map[event]int{}}
		for _, e := range strings.Fields(contentOf(r.path(diaryFile))) {
			o.events[event(e)]++
		}
		o.landed, err = r.auditModel(ctx, m)
		if o.events[earlyStart] > 0 {
			err = errors.Join(err, errors.New("a bead started without its blocker's work"))
		}
		return o, err
	})
}

// prepareFor puts a model's files on the base, and its tasks in the backlog.
func (r *rig) prepareFor(ctx context.Context, m model) error {
	content, err := json.Marshal(m)
	files := map[string]string{changelog: "Changes\n", ".gitattributes": changelog + " merge=union\n", ".gitignore": "results.xml\n", lockFile: lockOf(nil)}
	for n := range lists {
		files[listFile(n)] = "start\n"
	}
	for module := range modules {
		files["tests/"+testName(module)+".test"] = "src/" + testName(module) + "\n"
	}
	for name, text := range files {
		err = errors.Join(err, writeFile(r.path("clone", name), text))
	}
	entries := make([]entry, len(m.Tasks))
	for i, t := range m.Tasks {
		entries[i] = entry{Key: t.Title, Title: t.Title}
		if t.Blocker != nil {
			entries[i].BlockedBy = []string{m.Tasks[*t.Blocker].Title}
		}
	}
	err = errors.Join(err, writeFile(r.path(modelFile), string(content)), r.script(ctx,
		"git -C clone add .", "git -C clone commit --message Project", "git -C clone push origin main",
		// From here on, the reflog holds every commit that the base points at.
		"git -C origin.git config core.logAllRefUpdates true"))
	if err != nil {
		return err
	}
	_, err = r.load(ctx, entries)
	return err
}

// auditModel checks that every tip of the base had passed the whole suite, and that each bead has landed whole or not at all.
func (r *rig) auditModel(ctx context.Context, m model) (landed int, err error) {
	tips, tipsErr := r.run(ctx, "git -C origin.git log --walk-reflogs --format=%T main")
	done, doneErr := r.yard.Store.Beads(ctx, store.Filter{Statuses: []bead.Status{bead.Done}})
	if err := errors.Join(tipsErr, doneErr, r.script(ctx, "git clone origin.git result")); err != nil {
		return 0, err
	}
	wrong := func(format string, args ...any) { err = errors.Join(err, fmt.Errorf(format, args...)) }
	passed := strings.Fields(contentOf(r.path(passedFile)))
	for _, tree := range strings.Fields(tips) {
		if !slices.Contains(passed, tree) {
			wrong("the tree %s was a tip of the base without having passed", tree)
		}
	}
	var onBase []string
	for _, t := range m.Tasks {
		source, times := contentOf(r.path("result", t.File)), 0
		if source != "" {
			onBase, times = append(onBase, t.File), 1
		}
		if isDone := slices.ContainsFunc(done, func(b *bead.Bead) bool { return b.Title == t.Title }); isDone != (source != "") || isDone && source != goodSource {
			wrong("%s (done: %t) has %q on the base", t.Title, isDone, source)
		}
		for _, file := range t.AppendsTo {
			others := func(line string) bool { return line != t.Title }
			if found := len(slices.DeleteFunc(strings.Fields(contentOf(r.path("result", file))), others)); found != times {
				wrong("%s has the line of %s %d times", filepath.Base(file), t.Title, found)
			}
		}
	}
	slices.Sort(onBase)
	if m.Locked && contentOf(r.path("result", lockFile)) != lockOf(onBase) {
		wrong("%s does not match the sources on the base", lockFile)
	}
	return len(onBase), err
}
