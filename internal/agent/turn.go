package agent

import (
	"cmp"
	"regexp"
	"time"

	"github.com/google/uuid"
)

// retryWait is how long the CLI may be silent after a retry whose delay is not stated.
const retryWait = time.Minute

// turn is what Codex and Gemini CLI have in common: they take one prompt, hear
// nothing more, and word their provider's failures as prose.
type turn struct {
	*progress
	resume string
	// trouble is the provider's failure since the model last answered.
	trouble, result verdict
	lastWords       string
}

// symptom is error text that indicates a particular ending.
type symptom struct {
	ending  Ending
	pattern func() *regexp.Regexp
}

// diagnose returns the ending of the first symptom that text shows.
func diagnose(symptoms []symptom, text string, otherwise Ending) verdict {
	for _, s := range symptoms {
		if s.pattern().MatchString(text) {
			return because(s.ending, "%s", text)
		}
	}
	return because(otherwise, "%s", text)
}

func (*turn) guide(string) bool { return false }

func (*turn) interrupt() bool { return false }

// started notes the session. Asked for one that it does not know, a CLI may
// silently start another, in which a follow-up would make no sense.
func (t *turn) started(session string) []Event {
	t.Session = summary(session)
	if t.resume != "" && t.Session != t.resume {
		t.halt(because(SessionGone, "the agent started a new session in place of %s", t.resume))
	}
	return []Event{{Kind: Started, Session: t.Session}}
}

// sessionID is the session's id once it is known, if it is fit for a file's name.
func (t *turn) sessionID() (string, bool) {
	id := cmp.Or(t.resume, t.Session)
	return id, uuid.Validate(id) == nil
}

// spoke notes that the model answered, so the provider is well.
func (t *turn) spoke() {
	t.answered()
	t.trouble = verdict{}
}

func (t *turn) printed(l line) []Event {
	t.lastWords = cmp.Or(summary(l.text), t.lastWords)
	return []Event{{Kind: Output, Text: l.text}}
}

// retry notes that the CLI will ask the provider again. A long rate limit is left to the yard to wait out, and retrying
// cannot find an unknown model.
func (t *turn) retry(trouble verdict, text string) []Event {
	t.trouble = trouble
	t.excuse(retryWait)
	t.noteLimit(text)
	if trouble.ending == RateLimited && time.Until(t.ResetAt) > briefWait || trouble.ending == NoModel {
		t.halt(trouble)
	}
	return []Event{{Kind: Retry, Text: text, Failed: true}}
}

// end takes the CLI's own account of the run.
func (t *turn) end(result verdict, text string) []Event {
	t.result, t.over, t.tools = result, true, nil
	t.noteLimit(text)
	return []Event{{Kind: Other, Text: text, Failed: result.ending != Finished}}
}

func (t *turn) conclude(code int) verdict {
	if !t.Answered && t.sofar().Usage == (Usage{}) {
		t.Usage.CostUSD = new(0.0)
	}
	return cmp.Or(t.result, t.trouble, t.withoutResult(code, t.lastWords))
}
