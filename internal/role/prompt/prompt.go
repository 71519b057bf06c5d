// Package prompt renders what each role's agent is told.
package prompt

import (
	"embed"
	"strings"
	"sync"
	"text/template"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/sys/safetext"
)

//go:embed templates/*.md
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"join":  strings.Join,
		"line":  safetext.Line,
		"quote": quote,
	}).ParseFS(files, "templates/*.md"))
})

// quote indents other people's text, so that it cannot pass for a part of the prompt.
func quote(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}

func render(name string, data any) (string, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return out.String(), err
}

// Note is a progress note.
type Note struct {
	At       time.Time
	By, Text string
	Files    []string
}

// Message is a message for the agent.
type Message struct{ From, Subject, Body string }

// Render words a message that arrives in the middle of a run.
func (m Message) Render() (string, error) { return render("message", m) }

// Document is the latest version of something written about a bead.
type Document struct {
	Kind         workflow.Kind
	Version      int
	Author, Body string
}

// Phase is the prompt for the phase that a bead is in.
type Phase struct {
	// Instructions replace the role's own. What the agent must know and hand in stays.
	Instructions string
	Documents    []Document
	Steps        []workflow.Step
	Remaining    string
	Conversation []Message
	Diff         string
	DiffCut      bool
	Bead         *bead.Bead
	Track        config.Track
	Base         string
	Parent       *bead.Bead
	Blockers     []*bead.Bead
	Children     []*bead.Bead
	Notes        []Note // newest first
	Messages     []Message
	Commits      []string
	Conflicts    []string
	Setup        string   // why setup failed, if it did
	SetupFiles   []string // what setup made or changed
	Resumed      bool

	Subjects []string // of recent commits on the base
	Guards   []bead.Guard
	Hooks    bool
}

// Returned reports whether the developer gets back a bead that has failed a merge test. The evidence then comes first.
func (p Phase) Returned() bool {
	return p.Bead.Phase == bead.Implement && p.Bead.Flow.TestRun != "" && p.Bead.Evidence != ""
}

// Render words the prompt.
func (p Phase) Render() (string, error) { return render(string(p.Bead.Phase)+".md", p) }

// Planner is the prompt for turning a request into beads.
type Planner struct {
	Tracks      []config.Track
	Open        []*bead.Bead
	Request     string
	Interactive bool
	Messages    []Message
	// Drafts and Faults are set when an earlier plan is handed back.
	Drafts string
	Faults []string
}

// Render words the prompt.
func (p Planner) Render() (string, error) { return render("dispatch.md", p) }

// Triage is the supervisor's prompt for a bead that ran out of attempts.
type Triage struct {
	Bead  *bead.Bead
	Notes []Note
	Log   string // the end of its last run's transcript
}

// Render words the prompt.
func (p Triage) Render() (string, error) { return render("triage.md", p) }

// Question is the supervisor's prompt for a person's message.
type Question struct {
	ID     string
	Thread []Message // oldest first; the last is the one to answer
}

// Render words the prompt.
func (p Question) Render() (string, error) { return render("question.md", p) }
