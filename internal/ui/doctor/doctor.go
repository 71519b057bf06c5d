// Package doctor checks whether a yard can run on this machine.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"railyard/internal/yard"
)

// Verdict is how a check turned out.
type Verdict string

// The verdicts. A yard can run in spite of a Warning.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Failed  Verdict = "failed"
)

// Check is one finding. The message of one that is not OK names the way out.
type Check struct {
	Name    string  `json:"name"`
	Status  Verdict `json:"status"`
	Message string  `json:"message"`
}

// Options say what to check.
type Options struct {
	Config string // as config.Find takes it
	Tests  bool   // also run each track's setup and tests on the base branch
	Agent  bool   // also give each agent one tiny real run
	// Announce, which Agent needs, is told what the runs will cost before they begin.
	Announce func(text string)
}

// Run reports each check as it ends. It returns the config's fault if it has
// one, and otherwise an error that names the checks that failed.
func Run(ctx context.Context, o Options, report func(Check)) error {
	e := &checkup{report: report}
	e.git(ctx)
	e.tmux()
	e.programs()
	y, err := yard.Locate(o.Config)
	if err != nil {
		e.note("config", Failed, "%v", err)
		return err
	}
	defer y.Close()
	e.config(y.Config())
	e.settings(ctx, y.Config())
	e.agents(ctx, y)
	e.safeguards(ctx, y)
	if e.database(ctx, y) {
		base, ok := e.repository(ctx, y)
		if ok {
			e.hooks(ctx, y, base)
		}
		if ok && o.Tests {
			e.tests(ctx, y, base)
		}
		if ok && o.Agent {
			e.trials(ctx, y, o.Announce)
		}
	}
	if len(e.failed) > 0 {
		return fmt.Errorf("these checks failed: %s", strings.Join(e.failed, ", "))
	}
	return nil
}

// checkup is one round of checks.
type checkup struct {
	report func(Check)
	failed []string
}

func (e *checkup) note(name string, v Verdict, format string, args ...any) {
	if v == Failed && !slices.Contains(e.failed, name) {
		e.failed = append(e.failed, name)
	}
	e.report(Check{name, v, fmt.Sprintf(format, args...)})
}

// judge fails a check with err if there is one, and otherwise passes it with the message.
func (e *checkup) judge(name string, err error, format string, args ...any) (passed bool) {
	if err != nil {
		e.note(name, Failed, "%v", err)
	} else {
		e.note(name, OK, format, args...)
	}
	return err == nil
}
