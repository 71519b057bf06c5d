package web

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strings"

	"railyard/internal/agent"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
)

const (
	// A page holds this many lines, however long the log is.
	pageLines = 200
	// Of a longer line a page holds the start, and fetches the rest when it is unfolded.
	longestEntry = 4 << 10
	// endOfLog is past the number of any line.
	endOfLog = math.MaxInt64
)

// entry is a line of a log as a page shows it.
type entry struct {
	store.AgentLog
	Label  string // if set, the line is folded under it
	Failed bool
}

func entryOf(line store.AgentLog) entry {
	e := entry{AgentLog: line}
	long := len(e.Text) > longestEntry
	e.Text = safetext.Text(e.Text[:min(len(e.Text), longestEntry)])
	switch {
	case e.Kind == store.LogPrompt:
		e.Label = "Prompt"
	case agent.Kind(e.Kind) == agent.ToolCall:
		e.Label, e.Text, _ = strings.Cut(strings.TrimPrefix(e.Text, "→ "), " ")
	case agent.Kind(e.Kind) == agent.ToolResult:
		e.Label, e.Text, _ = strings.Cut(strings.TrimSpace(e.Text), " ")
		e.Failed = e.Label == "✗"
	case long:
		e.Label = "Long text"
	}
	if e.Label != "" {
		e.Text = safetext.Short(e.Text, 200)
	}
	return e
}

// runView is a run with one page of its log.
type runView struct {
	*store.Run
	Title       string
	Entries     []entry
	First, Last int64 // the numbers of the page's lines; 0 if it has none
	Latest      bool  // the page ends where the log does, so it follows the run
}

func (s *server) runView(r *http.Request) (v runView, err error) {
	ctx := r.Context()
	before, err := number("before", r.FormValue("before"), endOfLog)
	if err != nil {
		return v, err
	}
	v.Run, err = s.service.Run(ctx, r.PathValue("id"))
	if err != nil {
		return v, err
	}
	titles, err := s.service.Titles(ctx, []string{v.Bead})
	if err != nil {
		return v, err
	}
	v.Title, v.Latest = titles[v.Bead], before == endOfLog
	lines, err := s.service.Feed().LogsBefore(ctx, v.ID, before, pageLines)
	for _, line := range lines {
		v.Entries, v.First, v.Last = append(v.Entries, entryOf(line)), lines[0].Line, line.Line
	}
	return v, err
}

// unfoldedLine reads all that lies behind a folded line.
func (s *server) unfoldedLine(r *http.Request) (agent.Unfolded, error) {
	n, err := number("line", r.PathValue("line"), 0)
	if err != nil {
		return agent.Unfolded{}, err
	}
	lines, err := s.service.Feed().Logs(r.Context(), r.PathValue("id"), n-1, 1)
	if err != nil || len(lines) == 0 {
		return agent.Unfolded{}, cmp.Or(err, fmt.Errorf("line %d %w; logs are deleted after their retention", n, store.ErrNotFound))
	}
	line := lines[0]
	if kind := agent.Kind(line.Kind); line.Raw != "" && (kind == agent.ToolCall || kind == agent.ToolResult) {
		return agent.Unfold(kind, line.Raw), nil
	}
	return agent.Unfolded{Text: line.Text}, nil
}
