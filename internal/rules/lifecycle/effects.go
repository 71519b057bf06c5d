package lifecycle

import (
	"strings"

	"railyard/internal/rules/bead"
)

// Effect is something that the store must do because of an event.
type Effect interface{ effect() }

type (
	// Moved says that the bead's status has changed, which is logged and which other beads follow.
	Moved struct {
		From, To bead.Status
		Reason   string
	}
	// PhaseEntered says that the bead's phase has changed.
	PhaseEntered struct{ From, To bead.Phase }
	// Note is a progress note to store.
	Note struct {
		Text, Commit string
		Files        []string
		Cycle        int
	}
	// Message is a message about the bead to send.
	Message struct {
		Topic     Topic
		Body      string
		FromAgent bool // it holds the words of the bead's agent
	}
	// Resolved says that the messages which asked a person to act on the bead are out of date.
	Resolved struct{ QuestionOnly bool }
	// Wake says who has something new to look at.
	Wake struct {
		Engine                 string
		AllEngines, Yardmaster bool
	}
	// StepsFailed counts a failure against the steps of the plan that were being done.
	StepsFailed struct{ Policy bead.Policy }
	// StepsUndone makes every step of the plan pending again.
	StepsUndone struct{}
	// RunJudged corrects the record of the run that has ended. An empty field stays as it is.
	RunJudged struct {
		Status  bead.RunStatus
		Cause   string
		Verdict bead.Verdict
	}
)

func (Moved) effect()        {}
func (PhaseEntered) effect() {}
func (Note) effect()         {}
func (Message) effect()      {}
func (Resolved) effect()     {}
func (Wake) effect()         {}
func (StepsFailed) effect()  {}
func (StepsUndone) effect()  {}
func (RunJudged) effect()    {}

// Topic is the kind of a message that the yard itself writes. It is stored as the start of the subject.
type Topic string

// The topics.
const (
	TopicBlocked    Topic = "blocked"
	TopicReview     Topic = "review"
	TopicAlert      Topic = "alert"
	TopicStall      Topic = "stall"      // to the yardmaster
	TopicReassigned Topic = "reassigned" // to everyone
)

// Subject is the subject of a message on this topic about a bead or a kind of alert.
func (t Topic) Subject(about string) string { return string(t) + ": " + about }

// ParseSubject is the inverse of Subject.
func ParseSubject(subject string) (topic Topic, about string) {
	start, about, _ := strings.Cut(subject, ": ")
	return Topic(start), about
}
