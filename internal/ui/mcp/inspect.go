package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
	"railyard/internal/store"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

// Clients refuse large results, and a model pays for every token of the others.
const (
	defaultListed = 100
	maxLog        = 32 << 10
	maxDiff       = 64 << 10
)

func (s *server) offerInspecting() {
	add(s, tool{"status", reads, everyone, "Show whether the yard runs, its engines and alerts, and how many beads each track has in each status."}, ops.Status.Call)
	add(s, tool{"list_beads", reads, everyone, "List beads in brief. show_bead has the whole of one."}, listBeads)
	add(s, tool{"show_bead", reads, everyone, "Show a bead with its notes, steps, documents and conversation."}, showBead)
	add(s, tool{"why", reads, everyone, "Say what a bead waits for, and what would move it."}, byID(ops.Why))
	add(s, tool{"show_diff", reads, everyone, "Show the change that a bead has made."}, showDiff)
	add(s, tool{"show_document", reads, everyone, "Read one of a bead's documents."}, showDocument)
	add(s, tool{"list_runs", reads, everyone, "List a bead's runs, with how each ended and what it cost."}, listRuns)
	add(s, tool{"read_log", reads, everyone, "Read the end of the transcript of a run, or of a bead's latest run."}, readLog)
	add(s, tool{"read_test_log", reads, everyone, "Read the output of a bead's last failed merge test, a page at a time."}, readTestLog)
	add(s, tool{"inbox", reads, everyone, "List the messages for you that are not yet acknowledged."}, inbox)
	add(s, tool{"queue", reads, people, "Show the merge queue."}, queue)
	add(s, tool{"report", reads, people, "Sum up what has landed, what it cost and what needs a person."}, report)
}

func byID[Out any](op ops.Op[string, Out]) func(context.Context, ops.Client, named) (Out, error) {
	return func(ctx context.Context, c ops.Client, in named) (Out, error) { return op.Call(ctx, c, in.ID) }
}

// brief is a bead in a list.
type brief struct {
	ID        string      `json:"id"`
	Title     string      `json:"title"`
	Type      bead.Type   `json:"type"`
	Status    bead.Status `json:"status"`
	Priority  int         `json:"priority"`
	Track     string      `json:"track"`
	Parent    string      `json:"parent,omitempty"`
	BlockedBy []string    `json:"blocked_by,omitempty"`
	Reason    string      `json:"reason,omitempty"`
}

func briefly(beads []*bead.Bead, err error) ([]brief, error) {
	list := make([]brief, len(beads))
	for i, b := range beads {
		list[i] = brief{b.ID, b.Title, b.Type, b.Counted(), b.Priority, b.Track, b.Parent, b.BlockedBy, b.Reason}
	}
	return list, err
}

type listArgs struct {
	Track  string   `json:"track,omitempty"`
	Status []string `json:"status,omitempty" jsonschema:"any of draft, open, ready, claimed, in_progress, review, merging, done, blocked and cancelled"`
	Search string   `json:"search,omitempty" jsonschema:"words that must all be in the id, title, description or acceptance criteria"`
	Limit  uint16   `json:"limit,omitempty" jsonschema:"how many to list; default 100"`
}

type listing struct {
	Beads []brief `json:"beads"`
	More  bool    `json:"more"` // the limit left some out
}

func listBeads(ctx context.Context, c ops.Client, in listArgs) (listing, error) {
	limit := cmp.Or(int(in.Limit), defaultListed)
	filter := store.Filter{Track: in.Track, Search: in.Search, Limit: limit + 1}
	for _, typed := range in.Status {
		status, err := bead.ParseStatus(typed)
		if err != nil {
			return listing{}, err
		}
		filter.Statuses = append(filter.Statuses, status)
	}
	beads, err := briefly(ops.List.Call(ctx, c, ops.ListArgs{Filter: filter}))
	return listing{beads[:min(len(beads), limit)], len(beads) > limit}, err
}

func showBead(ctx context.Context, c ops.Client, in named) (ops.Detail, error) {
	return ops.Show.Call(ctx, c, ops.ShowArgs{ID: in.ID})
}

type diffArgs struct {
	named
	SinceReview bool `json:"since_review,omitempty" jsonschema:"only what has changed since a person last reviewed it"`
}

func showDiff(ctx context.Context, c ops.Client, in diffArgs) (string, error) {
	op, flag := ops.Diff, "--diff"
	if in.SinceReview {
		op, flag = ops.Since, "--since-review"
	}
	diff, err := op.Call(ctx, c, in.ID)
	if len(diff) > maxDiff {
		diff = fmt.Sprintf("%s\n[That is only its start; `ry bead show %s %s` has all of it.]", diff[:maxDiff], in.ID, flag)
	}
	return diff, err
}

type documentArgs struct {
	named
	Kind    string `json:"kind" jsonschema:"research, plan, review, scratchpad or qa"`
	Version uint16 `json:"version,omitempty" jsonschema:"default: the latest"`
}

func showDocument(ctx context.Context, c ops.Client, in documentArgs) (store.Document, error) {
	kind, err := workflow.ParseKind(in.Kind)
	if err != nil {
		return store.Document{}, err
	}
	return ops.DocShow.Call(ctx, c, ops.DocArgs{ID: in.ID, Kind: kind, Version: int(in.Version)})
}

func listRuns(ctx context.Context, c ops.Client, in named) ([]store.Run, error) {
	runs, err := ops.Runs.Call(ctx, c, in.ID)
	for i := range runs {
		runs[i].Prompt = ""
	}
	return runs, err
}

type logArgs struct {
	ID string `json:"id" jsonschema:"the id of a run or of a bead"`
}

type runLog struct {
	Run        *store.Run `json:"run"`
	Transcript string     `json:"transcript"`
}

func readLog(ctx context.Context, c ops.Client, in logArgs) (log runLog, err error) {
	for next := (ops.LogArgs{ID: in.ID}); ; {
		page, err := ops.Logs.Call(ctx, c, next)
		log.Run = page.Run
		if err != nil || len(page.Lines) == 0 {
			return log, err
		}
		var text strings.Builder
		for _, line := range page.Lines {
			if line.Kind != store.LogPrompt && line.Text != "" {
				text.WriteString(line.Text + "\n")
			}
			next = ops.LogArgs{ID: page.Run.ID, After: line.Line}
		}
		log.Transcript = safetext.Tail(log.Transcript+text.String(), maxLog)
	}
}

func inbox(ctx context.Context, c ops.Client, _ ops.None) ([]store.Message, error) {
	return ops.Inbox.Call(ctx, c, ops.InboxArgs{})
}

func queue(ctx context.Context, c ops.Client, _ ops.None) (ops.QueueView, error) {
	return c.Service.Queue(ctx)
}

type reportArgs struct {
	Hours uint16 `json:"hours,omitempty" jsonschema:"how far to look back; default 24"`
}

func report(ctx context.Context, c ops.Client, in reportArgs) (ops.Report, error) {
	return c.Service.Report(ctx, time.Now().Add(-time.Duration(cmp.Or(in.Hours, 24))*time.Hour))
}
