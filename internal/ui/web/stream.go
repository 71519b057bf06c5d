package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

const (
	eventsPage = 500
	// backlog is the batch size at which a stream counts as behind, and reads on without waiting for the poller.
	backlog = 400
	// A stream that has been quiet for this long gets a comment, which keeps tunnels open.
	keepAlive = 15 * time.Second
	// sendPatience is how long a client may leave a stream unread.
	sendPatience = time.Minute
)

// batch is the next events of a stream, ready to send.
type batch struct {
	text  []byte
	last  int64 // the id to go on from
	count int
	ended bool
}

func (b *batch) add(id int64, event string, data any) {
	line, _ := json.Marshal(data) // of plain structs, and never with a line break
	b.text = fmt.Appendf(b.text, "id: %d\nevent: %s\ndata: %s\n\n", id, event, line)
	b.last, b.count = id, b.count+1
}

func (s *server) streamEvents(w http.ResponseWriter, r *http.Request) {
	now, err := s.service.Feed().Seq(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.stream(w, r, place{after: now})
}

func (s *server) streamRun(w http.ResponseWriter, r *http.Request) {
	run, err := s.service.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.stream(w, r, place{run: run.ID})
}

// stream sends what follows Last-Event-ID, or else the parameter after, or else the given place.
func (s *server) stream(w http.ResponseWriter, r *http.Request, at place) {
	from := cmp.Or(r.Header.Get("Last-Event-ID"), r.FormValue("after"))
	after, err := number("Last-Event-ID or after", from, at.after)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	out, sent := http.NewResponseController(w), time.Now()
	send := func(text []byte) bool {
		sent = time.Now()
		_ = out.SetWriteDeadline(sent.Add(sendPatience))
		_, err := w.Write(text)
		return err == nil && out.Flush() == nil
	}
	b := batch{text: []byte("retry: 1000\n\n"), last: after, count: backlog}
	if from == "" && after > 0 {
		// A client that loses the stream before its first event must know where it began.
		b.text = fmt.Appendf(b.text, "id: %d\n\n", after)
	}
	// After an error the stream just ends: its client comes back with the last id that it got.
	for err == nil && r.Context().Err() == nil {
		if b.text == nil && time.Since(sent) > keepAlive {
			b.text = []byte(":\n\n")
		}
		if b.text != nil && !send(b.text) || b.ended {
			return
		}
		at.after = b.last
		if b.count >= backlog {
			b, err = s.following(r.Context(), at)
		} else {
			b, err = s.polls.await(at)
		}
	}
}

// streamedLine is a line of a log, and how the run's page shows it.
type streamedLine struct {
	store.AgentLog
	HTML string `json:"html"`
}

// following reads what follows a place.
func (s *server) following(ctx context.Context, at place) (batch, error) {
	b := batch{last: at.after}
	if at.run == "" {
		events, err := s.service.Feed().EventsAfter(ctx, at.after, eventsPage)
		for _, e := range events {
			b.add(e.Seq, "change", e)
		}
		return b, err
	}
	page, err := ops.Logs.Call(ctx, s.client, ops.LogArgs{ID: at.run, After: at.after})
	if err != nil {
		return b, err
	}
	for _, line := range page.Lines {
		var html strings.Builder
		if err := s.pages["run"].ExecuteTemplate(&html, "line", entryOf(line)); err != nil {
			return b, err
		}
		b.add(line.Line, "line", streamedLine{line, html.String()})
	}
	// The end has no id, since it is no line of the log.
	b.ended = b.count == 0 && page.Run.EndedAt != nil
	if b.ended {
		run, _ := json.Marshal(page.Run)
		b.text = fmt.Appendf(nil, "event: end\ndata: %s\n\n", run)
	}
	return b, nil
}
