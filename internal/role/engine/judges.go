package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/suite"
)

// judge is a command that must pass the work at `ry complete`: one of the repository's hooks, or the track's check.
type judge struct {
	name string
	// message is the commit's, for a judge of that. Any other judges the files.
	message string
	run     func(context.Context) (repo.Trial, error)
}

// question is what a judge's verdict is about.
type question struct{ judge, subject string }

func (by judge) about(tree string) question { return question{by.name, cmp.Or(by.message, tree)} }

// refusalBytes is how much of a judge's output the agent gets.
const refusalBytes = 8 << 10

// judges lists the hooks before the check, because a hook may reformat the files.
func (j *job) judges(ctx context.Context, p repo.Proposal, c ops.Completion) (judges []judge, err error) {
	track, err := j.yard.Config().Track(j.Bead.Track)
	if err != nil {
		return nil, err
	}
	hooks, err := j.hooks(ctx, p.Base)
	if err != nil {
		return nil, err
	}
	for _, h := range hooks {
		judges = append(judges, j.hookJudge(track, h, p, j.landingMessage(c)))
	}
	if track.Check != "" {
		judges = append(judges, j.checkJudge(track))
	}
	return judges, nil
}

func (j *job) hasJudges() bool {
	c := j.yard.Config()
	track, _ := c.Track(j.Bead.Track) // a track that has left the config has no check
	return c.Merge.Hooks || track.Check != ""
}

func (j *job) hooks(ctx context.Context, base repo.Commit) (_ []repo.Hook, err error) {
	g := &j.judging
	if !j.yard.Config().Merge.Hooks {
		return nil, nil
	}
	if !g.hooked {
		g.hooks, err = j.yard.Repo.Hooks(ctx, base)
		g.hooked = err == nil
	}
	return g.hooks, err
}

// landingMessage is the message with which the work would land after this completion.
func (j *job) landingMessage(c ops.Completion) string {
	b := *j.Bead
	b.Summary, b.Flow.Subject = c.Summary, cmp.Or(c.Subject, b.Flow.Subject)
	return strings.Join([]string{cmp.Or(b.Flow.Subject, b.Title), b.Summary, "Bead: " + b.ID + "\n"}, "\n\n")
}

func (j *job) trialPlace() suite.Place {
	return suite.Place{Path: j.workspace.Path(), Record: j.workspace.TrialRecord(), Output: j.transcript, Ports: j.ports}
}

func (j *job) checkJudge(track config.Track) judge {
	name := "the check `" + safetext.Short(track.Check, 200) + "`"
	return judge{name: name, run: func(ctx context.Context) (repo.Trial, error) {
		return j.workspace.Try(ctx, func() error {
			return refusal(name, suite.RunnerOf(j.yard).Check(ctx, j.trialPlace(), track), "Mend that, and complete again")
		})
	}}
}

func (j *job) hookJudge(track config.Track, h repo.Hook, p repo.Proposal, message string) judge {
	by, remedy := judge{name: fmt.Sprintf("the %s hook (%s)", h.Name, h.Path)}, "Mend that, and complete again. Any edits of the hook's to your files have been kept"
	if h.Name == repo.CommitMsg {
		by.message = message
		remedy = "The message was:\n\n" + safetext.Tail(message, refusalBytes) + "\n`--subject` sets its first line, and the summary is its body. Complete again with a message that passes"
	}
	by.run = func(ctx context.Context) (repo.Trial, error) {
		program, err := j.workspace.PlaceHook(ctx, h, p, message)
		if err != nil {
			return repo.Trial{}, fmt.Errorf("prepare %s: %w", by.name, err)
		}
		return j.workspace.TryStaged(ctx, func() error {
			return refusal(by.name, suite.RunnerOf(j.yard).Hook(ctx, j.trialPlace(), track, h, program), remedy)
		})
	}
	return by
}

// refusal words a judge's failure for the agent.
func refusal(name string, err error, remedy string) error {
	if failure, ok := errors.AsType[*suite.Failure](err); ok {
		return fmt.Errorf("%s %s:\n%s\n%s", name, failure.What, strings.TrimSpace(safetext.Tail(failure.Output, refusalBytes)), remedy)
	}
	return err
}
