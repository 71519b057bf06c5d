package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// outageAttempts is how often the CLI may retry a failing server or a brief rate limit, a few
// seconds' worth, before the yard's own back-off takes over.
const outageAttempts = 4

// loginAttempts leaves the CLI one retry, before which it renews a login that has expired.
const loginAttempts = 2

// claudeEnding classes an API error by the CLI's name for it or by its status.
func claudeEnding(name string, status int) Ending {
	switch {
	case name == "authentication_failed", name == "billing_error",
		status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return LoggedOut
	case name == "server_error", name == "overloaded", status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return ProviderDown
	case name == "rate_limit", status == http.StatusTooManyRequests:
		return RateLimited
	case name == "model_not_found", status == http.StatusNotFound:
		return NoModel
	}
	return Failed
}

// retry ends the run where the CLI would go on retrying for three minutes.
func (c *claude) retry(in *claudeLine) Event {
	wait := time.Duration(min(max(in.DelayMS, 0), float64(time.Hour.Milliseconds()))) * time.Millisecond
	what := fmt.Sprintf("the provider answered %d (%s)", in.ErrorStatus, in.Error)
	if in.ErrorStatus == 0 {
		what = fmt.Sprintf("no answer from the provider (%s)", in.Error)
	}
	ending := claudeEnding(in.Error, in.ErrorStatus)
	if ending == Failed {
		ending = ProviderDown // the CLI retries only what is not the request's fault
	}
	c.trouble = because(ending, "%s", what)
	c.excuse(wait)
	// A brief wait may be the CLI's own back-off, and not a stated reset.
	long := ending == RateLimited && wait > briefWait
	if long && c.ResetAt.IsZero() {
		c.ResetAt = time.Now().Add(wait)
	}
	if long || ending == NoModel || ending == LoggedOut && in.Attempt >= loginAttempts || in.Attempt >= outageAttempts {
		c.halt(c.trouble)
	}
	return Event{Kind: Retry, Failed: true, Text: fmt.Sprintf("%s; retry %d in %s", what, in.Attempt, wait)}
}

// limitChanged takes the state of a subscription's limit. With extra usage, requests succeed although the limit has
// been passed, so its reset says nothing about any later refusal.
func (c *claude) limitChanged(limit claudeLimit) []Event {
	c.ResetAt, c.OneModel = time.Time{}, false
	switch {
	case limit.ExtraUsage && !c.ExtraUsage:
		c.Metered, c.ExtraUsage = true, true
		return []Event{{Kind: Other, Text: "the subscription's limit is reached, and the run goes on with extra usage"}}
	case !limit.ExtraUsage && limit.Status == "rejected" && limit.ResetsAt > 0:
		c.ResetAt, c.OneModel = time.Unix(limit.ResetsAt, 0), modelLimit().MatchString(limit.Name)
	}
	return nil
}

// noticeLimit looks for a subscription's limit in the CLI's own words.
func (c *claude) noticeLimit(text string) bool {
	if !isLimitNotice(text) {
		return false
	}
	c.trouble = because(RateLimited, "%s", text)
	c.noteLimit(text)
	return true
}

// settle handles a result line. The CLI runs until its input is closed. If guidance came too late for this turn, the
// input stays open for one more.
func (c *claude) settle(in *claudeLine) []Event {
	c.account(in)
	c.result, c.tools = c.judgeResult(in), nil
	if c.result.ending == Finished {
		c.Final = cmp.Or(in.Result, c.Final)
		if len(c.unseen) > 0 {
			c.result = verdict{}
			return nil
		}
	}
	c.over = true
	c.input.close()
	if c.result.ending == Finished || c.halted != (verdict{}) || c.result == c.trouble {
		return nil // the transcript has the cause already
	}
	return []Event{{Kind: Other, Text: c.result.cause, Failed: true}}
}

// judgeResult does not trust the subtype, which is "success" for API errors.
func (c *claude) judgeResult(in *claudeLine) verdict {
	text := cmp.Or(in.Result, strings.Join(in.Errors, "; "), in.TerminalReason, in.Subtype)
	switch {
	case c.noticeLimit(in.Result):
		return c.trouble
	case !in.IsError:
		return verdict{ending: Finished}
	case in.StartupFailure == "resume_target_not_found", c.spec.Resume != "" && c.Session == "" && in.APIStatus == 0:
		return because(SessionGone, "%s", text)
	case in.TerminalReason == "budget_exhausted", in.Subtype == "error_max_budget_usd":
		return because(OverBudget, "%s", text)
	}
	c.noteLimit(text)
	ending := claudeEnding("", in.APIStatus)
	if ending == Failed && spendLimit().MatchString(text) {
		ending = RateLimited
	}
	if ending == Failed && in.APIStatus == 0 && in.TerminalReason == "api_error" && c.trouble.ending == "" {
		ending = ProviderDown
	}
	if ending == Failed && (in.APIStatus == 0 || c.trouble.ending == LoggedOut) {
		ending = cmp.Or(c.trouble.ending, Failed)
	}
	return because(ending, "%s", text)
}

// account adds the usage that a result reports for itself. The result's totals include a resumed session's earlier runs,
// so they are used only for a new session on a CLI that reports nothing else.
func (c *claude) account(in *claudeLine) {
	c.unreported = Usage{}
	if in.Spent == nil {
		c.Usage.add(in.Usage.tokens())
		if c.spec.Resume == "" {
			c.Usage.CostUSD = nil
			c.Usage.add(Usage{CostUSD: in.TotalCostUSD})
		}
	}
	for _, s := range in.Spent {
		c.Usage.add(Usage{Input: s.Input + s.CacheWrite, Output: s.Output, Cached: s.CacheRead, CostUSD: s.CostUSD})
	}
}

func (c *claude) conclude(code int) verdict {
	if !c.Answered && c.Usage.CostUSD == nil {
		c.Usage.CostUSD = new(0.0)
	}
	switch {
	case c.result != verdict{}:
		return c.result
	case c.trouble != verdict{}:
		return c.trouble
	}
	return c.withoutResult(code, c.lastWords)
}
