package agent

import (
	"cmp"
	"fmt"
	"time"
)

// Ending classes how a run ended.
type Ending string

// The endings.
const (
	Finished     Ending = "finished"
	Failed       Ending = "failed"
	Stalled      Ending = "stalled"
	RateLimited  Ending = "rate_limited"
	LoggedOut    Ending = "logged_out"    // authentication or billing
	LoginRenewed Ending = "login_renewed" // another process renewed the login, and the run was left with the old one
	ProviderDown Ending = "provider_down" // a server error, no connection, or a stream that hangs
	Missing      Ending = "missing"       // the program is absent
	NoModel      Ending = "no_model"      // the provider does not know the model
	OverBudget   Ending = "over_budget"
	Stopped      Ending = "stopped"      // the context ended
	SessionGone  Ending = "session_gone" // Resume was refused
)

// Outcome is the account of an ended run.
type Outcome struct {
	Ending Ending
	// Cause is one line that quotes the cause. It is empty for Finished.
	Cause string
	// Tail is the last 4 KB of the transcript.
	Tail           string
	ExitCode       int
	Session, Model string
	// Final is the model's last message, or the end of a command's stdout.
	Final string
	// ResetAt is when a rate limit lifts, if the provider said.
	ResetAt time.Time
	// OneModel is set where a rate limit leaves the provider's other models working.
	OneModel bool
	Usage    Usage
	// Metered is set where the program says that the run is paid for by the token. With ExtraUsage, that is because the
	// subscription's limit has been passed.
	Metered, ExtraUsage bool
	// Waited is how long the agent has been waiting for the model's next answer.
	Waited time.Duration
	// Answered is whether the model answered at least once. A command has if it
	// printed to stdout or finished.
	Answered bool
}

// Usage covers this invocation only, never a resumed session's earlier runs.
type Usage struct {
	// Cached counts tokens read from the provider's cache; Input, all others.
	Input, Output, Cached int64
	// CostUSD is nil when the cost is unknown.
	CostUSD *float64
}

// No run really uses more than this. An agent may claim to, and its figures must still be small enough to store and add up.
const (
	mostTokens = 1e12
	mostUSD    = 1e9
)

func addTokens(sum, more int64) int64 { return min(sum+min(max(more, 0), mostTokens), mostTokens) }

func (u *Usage) add(more Usage) {
	u.Input, u.Output, u.Cached = addTokens(u.Input, more.Input), addTokens(u.Output, more.Output), addTokens(u.Cached, more.Cached)
	if more.CostUSD == nil || *more.CostUSD < 0 {
		return
	}
	sum := *more.CostUSD
	if u.CostUSD != nil {
		sum += *u.CostUSD
	}
	u.CostUSD = new(min(sum, mostUSD))
}

// verdict is an ending with its cause. The zero value is no verdict yet.
type verdict struct {
	ending Ending
	cause  string
}

func because(ending Ending, format string, args ...any) verdict {
	return verdict{ending, summary(fmt.Sprintf(format, args...))}
}

// exited words an exit status with the program's last line.
func exited(ending Ending, code int, lastWords string) verdict {
	if lastWords == "" {
		return because(ending, "the agent exited with status %d", code)
	}
	return because(ending, "the agent exited with status %d: %s", code, lastWords)
}

// withoutResult judges a CLI that exited before it said how its run went.
func (o *Outcome) withoutResult(code int, lastWords string) verdict {
	switch {
	case o.Session == "" && (code == exitNotFound || code == exitNotExecutable):
		return exited(Missing, code, lastWords) // a wrapper whose interpreter is absent
	case code == 0:
		return because(Failed, "the agent exited without a result: %s", cmp.Or(lastWords, "it gave no reason"))
	}
	return exited(Failed, code, lastWords)
}

func notFound(program string, err error) verdict {
	return because(Missing, "cannot run %s (%v); install it, or correct agent.command", program, err)
}
