package doctor

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"railyard/internal/config"
	"railyard/internal/role/runner"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
)

// candidate is an agent to try, with the first place at which the config has it.
type candidate struct {
	config.Agent
	place string
}

func (c candidate) String() string {
	words := []string{string(c.Runtime)}
	if c.Profile().RunsLine() {
		words = append(words, "`"+safetext.Short(c.Command, 40)+"`")
	}
	if c.Model != "" {
		words = append(words, c.Model)
	}
	return strings.Join(words, " ") + " (" + c.place + ")"
}

// candidates lists the different agents that the config would start. It leaves out a script that only plans or supervises,
// since that knows nothing of `ry complete`.
func candidates(c *config.Config) (found []candidate) {
	add := func(role config.Role, track string) {
		for n, a := range c.AgentFor(role, track).InOrder() {
			place := string(role)
			if track != "" && len(c.Tracks) > 1 {
				place += " of " + track
			}
			if n > 0 {
				place += fmt.Sprint(", fallback ", n)
			}
			known := slices.ContainsFunc(found, func(other candidate) bool { return reflect.DeepEqual(other.Agent, a) })
			if !known && (track != "" || !a.Profile().Shell) {
				found = append(found, candidate{a, place})
			}
		}
	}
	for _, role := range []config.Role{config.RoleDeveloper, config.RoleResearcher, config.RolePlanner, config.RoleReviewer} {
		for _, t := range c.Tracks {
			add(role, t.Name)
		}
	}
	add(config.RoleDispatch, "")
	if c.Supervises() {
		add(config.RoleSupervisor, "")
	}
	return found
}

// trials gives each agent one tiny run, after announcing what that costs.
func (e *checkup) trials(ctx context.Context, y *yard.Yard, announce func(string)) {
	// The scratch checkout serves one process at a time.
	turn := flock.New(y.State.Path("trial.lock"))
	if free, _ := turn.TryLock(); !free {
		e.note("agent run", Failed, "another `ry doctor --agent` is under way; wait for it")
		return
	}
	defer turn.Close()
	scratch := y.Repo.Scratch("trial")
	defer func() { _ = scratch.Remove() }()

	agents := candidates(y.Config())
	announce(fmt.Sprintf("Giving each of the config's agents (%d) one tiny real run. Each costs a few cents, which no budget counts.", len(agents)))
	for _, a := range agents {
		began := time.Now()
		trial, err := runner.Try(ctx, y, a.Agent, scratch)
		if err != nil {
			e.note("agent run", Failed, "%s: %v", a, err)
		} else {
			e.note("agent run", OK, "%s ran `ry complete` in %s%s", a, time.Since(began).Round(100*time.Millisecond), usageOf(trial))
		}
		if ctx.Err() != nil {
			return
		}
	}
}

func usageOf(t runner.Trial) (text string) {
	if t.Model != "" {
		text += " with the model " + t.Model
	}
	if t.CostUSD != nil {
		text += fmt.Sprintf(", for $%.4f", *t.CostUSD)
	}
	if t.Metered {
		text += ", billed per token"
	}
	return text
}
