package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"railyard/internal/rules/alert"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/claim"
	"railyard/internal/store"
)

// Explanation says why a bead is where it is, and what would move it.
type Explanation struct {
	ID      string      `json:"id"`
	Title   string      `json:"title"`
	Status  bead.Status `json:"status"`
	Ready   bool        `json:"ready"`
	Reasons []Reason    `json:"reasons"`
	Failure *Failure    `json:"failure,omitempty"`
}

// Reason is one cause of a wait.
type Reason struct {
	Message string `json:"message"`
	Remedy  string `json:"remedy"` // empty where waiting is enough
	Bead    string `json:"bead"`   // the other bead that it concerns, if any
}

const startRemedy = "`ry start` or `ry work`"

func (d *Service) why(ctx context.Context, id string) (Explanation, error) {
	b, waits, err := d.store.Waits(ctx, id)
	if err != nil {
		return Explanation{}, err
	}
	yard, err := d.status(ctx, None{})
	if err != nil {
		return Explanation{}, err
	}
	reasons := append(ownReasons(b, yard), findingReasons(b)...)
	if !b.Status.Finished() {
		for _, w := range waits {
			reasons = append(reasons, waitReason(b, w))
		}
	}
	switch {
	case b.Ready:
		against, err := d.store.ReasonsAgainst(ctx, b, d.Yard.Settings.ClaimRequest)
		if err != nil {
			return Explanation{}, err
		}
		reasons = append(reasons, readyReasons(b, against, yard)...)
	case b.Status == bead.Merging && !slices.ContainsFunc(waits, func(w bead.Wait) bool { return w.On.Status != bead.Merging }):
		queue, err := d.Queue(ctx)
		if err != nil {
			return Explanation{}, err
		}
		reasons = append(reasons, queueReasons(b, queue, yard)...)
	}
	if len(b.StackedOn) > 0 && !b.Status.Finished() {
		reasons = append(reasons, Reason{Message: "it is built on the queued work of " + strings.Join(b.StackedOn, ", ")})
	}
	if yard.Paused && !b.Status.Finished() {
		reasons = append(reasons, Reason{Message: "the yard is paused", Remedy: "`ry resume`"})
	}
	return Explanation{b.ID, b.Title, b.Status, b.Ready, reasons, failureOf(b)}, nil
}

// ownReasons are those that follow from the bead's own state.
func ownReasons(b *bead.Bead, yard YardStatus) []Reason {
	one := func(remedy, format string, args ...any) []Reason {
		return []Reason{{Message: fmt.Sprintf(format, args...), Remedy: remedy}}
	}
	switch {
	case b.Status == bead.Draft:
		return one("`ry bead publish "+b.ID+"`", "it is a draft")
	case b.Status == bead.Done && b.MergeCommit != "":
		return one("", "it is done: it landed as %s", b.MergeCommit)
	case b.Status.Finished():
		return one("", "it is %s: %s", b.Status, cmp.Or(b.Reason, "nothing of its own landed"))
	case b.Gate == bead.GateQuestion:
		return one("`ry say "+b.ID+" \"your answer\"`", "it is blocked: %s", b.Reason)
	case b.Status == bead.Blocked && b.Triage == bead.TriageDue:
		return one("wait for the supervisor, or `ry bead retry "+b.ID+"`", "it is blocked: %s", b.Reason)
	case b.Status == bead.Blocked:
		return one("`ry bead retry "+b.ID+" --note \"…\"`", "it is blocked: %s", b.Reason)
	case b.AwaitsPull():
		return one("review and merge it on GitHub; a running yard then notices", "it waits for its pull request: %s", b.PullRequest)
	case b.Status == bead.Review:
		return one("`ry approve "+b.ID+"` or `ry reject "+b.ID+" --reason \"…\"`", "it waits for a person's approval: %s", b.Reason)
	case yard.orphaned(b) && yard.Running:
		return one("wait for the yardmaster to reopen it, or `ry bead reassign "+b.ID+"`", "its engine %s has ended or is silent; its work is kept", b.Assignee)
	case yard.orphaned(b):
		return one(startRemedy, "its engine %s has ended, and the yard is not running; its work is kept", b.Assignee)
	case b.Token != "":
		return one("", "engine %s is working on it; `ry logs %s -f` follows the run", b.Assignee, b.ID)
	case b.Status == bead.InProgress:
		return one("`ry takeover "+b.ID+"` goes on with it, `ry complete "+b.ID+" \"summary\"` finishes it, and `ry bead reassign "+b.ID+"` gives it to an engine", "%s has claimed it by hand", b.Assignee)
	case b.Status.Taken():
		return one("`ry complete "+b.ID+" \"summary\"` or `ry bead reassign "+b.ID+"`", "%s has claimed it by hand", b.Assignee)
	case b.Container && b.OpenChildren == 0:
		return one("`ry bead create --parent "+b.ID+" --title …`", "it is an epic without children, and an epic is never claimed")
	case b.Status.Waiting() && b.Reason != "":
		return one("", "it was reopened: %s", b.Reason)
	}
	return nil
}

func waitReason(b *bead.Bead, w bead.Wait) Reason {
	other := fmt.Sprintf("%s (%s), which is %s", w.On.ID, w.On.Title, w.On.Counted())
	r := Reason{Bead: w.On.ID, Remedy: "`ry why " + w.On.ID + "`"}
	switch {
	case w.Kind == bead.ForChildren:
		r = Reason{Message: fmt.Sprintf("it waits for its unfinished children (%d)", b.OpenChildren), Remedy: "`ry bead children " + b.ID + "`"}
	case w.Stackable():
		r.Message = "it need not wait to start, but lands after " + other
	case w.Kind == bead.ForParent:
		r.Message = "it belongs to " + other
	case w.Via.ID != b.ID:
		r.Message = fmt.Sprintf("it belongs to %s, which is blocked by %s", w.Via.ID, other)
	default:
		r.Message = "it is blocked by " + other
	}
	return r
}

// orphaned reports whether a bead is held by an engine that shows no sign of life.
func (s YardStatus) orphaned(b *bead.Bead) bool {
	return b.Token != "" && !slices.ContainsFunc(s.Engines, func(e *store.Engine) bool { return e.ID == b.Assignee && e.Status != store.Stalled })
}

// explain words a reason against a claim, with its remedy.
func explain(b *bead.Bead, r claim.Reason) Reason {
	if r.Alert != nil {
		return Reason{Message: r.Alert.Message, Remedy: Remedy(*r.Alert)}
	}
	reason := Reason{Message: r.Message}
	switch r.Kind {
	case claim.BackingOff:
		reason.Message += " until " + localTime(r.Until)
	case claim.ReviewFull:
		reason.Remedy = "`ry approve` or `ry reject` some"
	case claim.UnknownTrack:
		reason.Remedy = "`ry bead update " + b.ID + " --track …`"
	case claim.NoPlace:
		reason.Remedy = "the next " + startRemedy + " takes it"
	case claim.DaySpent, claim.BeadSpent:
		reason.Remedy = Remedy(alert.Alert{Kind: alert.OverBudget})
	}
	return reason
}

// readyReasons say why no engine has taken a ready bead: the reasons against its claim, or else the lack of an engine.
func readyReasons(b *bead.Bead, against []claim.Reason, yard YardStatus) (reasons []Reason) {
	for _, r := range against {
		if r.Kind == claim.UnknownTrack {
			return []Reason{explain(b, r)}
		}
		if r.Kind != claim.Paused { // a pause is named for every unfinished bead
			reasons = append(reasons, explain(b, r))
		}
	}
	engines := slices.DeleteFunc(slices.Clone(yard.Engines), func(e *store.Engine) bool { return e.Track != b.Track })
	switch {
	case !yard.Running:
		return append(reasons, Reason{Message: "it is ready, but the yard is not running", Remedy: startRemedy})
	case len(engines) == 0:
		return append(reasons, Reason{Message: "it is ready, but no engine is on track " + b.Track, Remedy: "`ry engine scale --count 1 --track " + b.Track + "`"})
	case !slices.ContainsFunc(engines, func(e *store.Engine) bool { return e.Status == store.Idle }):
		return append(reasons, Reason{Message: "it is ready, but no engine on track " + b.Track + " is idle", Remedy: "wait, or `ry engine scale`"})
	case len(reasons) == 0:
		return []Reason{{Message: "it is ready; an idle engine takes it in order of priority and age, when the budget has room"}}
	}
	return reasons
}

func queueReasons(b *bead.Bead, queue QueueView, yard YardStatus) []Reason {
	reasons := []Reason{{Message: fmt.Sprintf("it is in the merge queue, which holds %d; `ry queue` shows it", yard.Queue)}}
	if r := queue.RunOf(b.ID); r != nil {
		reasons = append(reasons, Reason{Message: fmt.Sprintf("it is in the run in slot %d, which %s", r.Slot, cmp.Or(Hunt(*r), "is the whole suite of track "+r.Track))})
	}
	switch alerts := alertReasons(yard.Alerts, alert.DiskScope, alert.BaseScope, alert.LandingScope); {
	case b.Reason == "":
		reasons = append(reasons, alerts...)
	case b.Held || len(alerts) > 0:
		reasons = append(reasons, Reason{Message: b.Reason, Remedy: "remove the cause; the yardmaster keeps trying"})
	default:
		reasons = append(reasons, Reason{Message: b.Reason})
	}
	if yard.Yardmaster.PID == 0 {
		reasons = append(reasons, Reason{Message: "no yardmaster is running", Remedy: startRemedy + ", or `ry switch " + b.ID + "`"})
	}
	return reasons
}

func alertReasons(alerts []alert.Alert, scopes ...alert.Scope) (reasons []Reason) {
	for _, a := range alerts {
		if slices.Contains(scopes, a.Scope) {
			reasons = append(reasons, Reason{Message: a.Message, Remedy: Remedy(a)})
		}
	}
	return reasons
}

// Remedy says what ends an alert, with any time as a local one.
func Remedy(a alert.Alert) string {
	if a.Kind == alert.OverBudget {
		return "`ry cost` shows where it went; raise the limit under `budget:` in the config"
	}
	if a.Kind == alert.ExtraUsage {
		return "set `budget.day_usd`, or switch extra usage off in the account; the alert clears itself after a day"
	}
	if a.RetryAt == nil {
		return "the alert clears itself once its cause is gone"
	}
	at := localTime(*a.RetryAt)
	if a.Kind == alert.RateLimit || a.Kind == alert.ProviderDown {
		if a.Probe != "" {
			return "none needed: one run has been trying since " + at + ", and the rest follow once it is answered"
		}
		return "none needed: work resumes at " + at + "; `ry resume` tries now"
	}
	what := "remove the cause"
	if a.Kind == alert.LoggedOut {
		what = "log in with the agent's own program, or check its API key and credit"
	}
	return what + "; it is tried again at " + at + ", or at once after `ry resume`"
}

func localTime(t time.Time) string {
	if time.Until(t) > 12*time.Hour {
		return t.Local().Format(time.DateTime + " MST")
	}
	return t.Local().Format(time.TimeOnly + " MST")
}
