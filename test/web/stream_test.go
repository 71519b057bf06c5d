package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/test/rig"
)

// stream reads server-sent events as a browser does.
type stream struct {
	*site
	response *http.Response
	lines    *bufio.Reader
	lastID   string
}

func (s *site) open(path, lastID string) *stream {
	response := s.request("GET "+path, "", "Last-Event-ID", lastID)
	require.Equal(s.T, "text/event-stream", response.Header.Get("Content-Type"))
	return &stream{s, response, bufio.NewReader(response.Body), lastID}
}

func (s *stream) resumed() *stream {
	s.response.Body.Close()
	return s.open(s.response.Request.URL.Path, s.lastID)
}

// field reads one line, and returns its name and value.
func (s *stream) field() (name, value string) {
	s.T.Helper()
	line, err := s.lines.ReadString('\n')
	require.NoError(s.T, err)
	name, value, _ = strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
	if name == "id" {
		s.lastID = value
	}
	return name, value
}

func next[T any](s *stream) (event string, data T) {
	s.T.Helper()
	for {
		switch name, value := s.field(); name {
		case "event":
			event = value
		case "data":
			require.NoError(s.T, json.Unmarshal([]byte(value), &data))
			return event, data
		}
	}
}

// requireCount requires a run's next lines of output to be the numbers from first to last.
func (s *stream) requireCount(first, last int) {
	s.T.Helper()
	for n := first; n <= last; {
		before, _ := strconv.ParseInt(s.lastID, 10, 64)
		event, line := next[store.AgentLog](s)
		require.Equal(s.T, []any{"line", before + 1, fmt.Sprint(before + 1)}, []any{event, line.Line, s.lastID})
		if line.Kind == store.LogOutput {
			require.Equal(s.T, fmt.Sprint(n), line.Text)
			n++
		}
	}
}

func TestStreamsResumeWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	s := serve(t, rig.Options{Agent: "seq 1 5\n" + rig.Await("more") + "seq 6 1200\n" + rig.Await("end") + rig.Finish + " >/dev/null"})
	s.Ry("pause")
	s.Ry("resume")
	events := s.open("/api/events", "")
	for events.lastID == "" {
		events.field()
	}
	began := events.lastID
	events.response.Body.Close()
	s.Create("first")
	s.Create("second")
	work := s.Spawn("work", "--engines", "2")
	var runs []store.Run
	s.Until("both run", func() bool { runs = call[[]store.Run](s, "GET /api/runs", ""); return len(runs) == 2 })

	path := "/api/runs/" + runs[0].ID + "/stream"
	one, twin, other := s.open(path, ""), s.open(path, ""), s.open("/api/runs/"+runs[1].ID+"/stream", "")
	one.requireCount(1, 3)
	twin.requireCount(1, 5)
	other.requireCount(1, 5)
	one = one.resumed()
	s.Signal("more")
	one.requireCount(4, 300)
	one = one.resumed()
	one.requireCount(301, 1200)
	twin.requireCount(6, 1200)
	other.requireCount(6, 1200)
	require.NotContains(t, s.shows("/runs/"+runs[0].ID, ">1200<", "data-stream"), ">900<")
	s.shows("/runs/"+runs[0].ID+"?before=1000", ">900<", "Latest lines")

	events = events.resumed()
	s.Signal("end")
	for _, ending := range []*stream{one, twin, other} {
		event, run := next[store.Run](ending)
		require.Equal(t, []any{"end", bead.RunCompleted}, []any{event, run.Status})
	}
	require.Zero(t, work.Exit())
	last := s.Create("last")
	for seq, e := must(strconv.ParseInt(began, 10, 64))+1, (store.Event{}); e.Bead != last; seq++ {
		_, e = next[store.Event](events)
		require.Equal(t, seq, e.Seq)
		if seq%10 == 0 {
			events = events.resumed()
		}
	}
}
