// Package modelserver is a scripted stand-in for Anthropic's Messages API on
// loopback, so that tests can drive the real Claude Code without an account.
package modelserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Key is the made-up API key in Env.
const Key = "sk-ant-made-up-for-railyard-tests-0123456789"

// Every answer reports this usage.
const (
	InputTokens  = 1000
	OutputTokens = 100
)

// Step is the answer to one request.
type Step struct {
	// Text is what the model says, or with Status the error's message.
	Text string
	// Shell is a command for the Bash tool.
	Shell string
	// Tool names any other tool to call, and Args is marshalled as its input.
	Tool string
	Args any
	// Status makes the answer an HTTP error.
	Status  int
	Headers map[string]string
	// Hang starts the answer and never finishes it.
	Hang bool
	// Wait holds the answer back until it is closed or yields a value.
	Wait <-chan struct{}
}

// Server answers model requests until its test ends.
type Server struct {
	// URL is the base address.
	URL string

	script   func(Request) Step
	closing  chan struct{}
	mu       sync.Mutex
	requests []Request
}

// Start serves one step per request. The last step repeats.
func Start(t testing.TB, steps ...Step) *Server {
	t.Helper()
	if len(steps) == 0 {
		steps = []Step{{Text: "Done."}}
	}
	return StartFunc(t, func(r Request) Step { return steps[min(r.Index, len(steps)-1)] })
}

// StartFunc asks script for each answer, concurrently if sessions overlap.
func StartFunc(t testing.TB, script func(Request) Step) *Server {
	t.Helper()
	s := &Server{script: script, closing: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.answer)
	listener := httptest.NewServer(mux)
	s.URL = listener.URL
	t.Cleanup(func() {
		close(s.closing)
		listener.Close()
	})
	return s
}

// Requests returns the requests so far, including any that are held back.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Env points Claude Code at this server and switches off its other traffic.
// Add PATH and a throw-away HOME, and nothing of the user's.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=" + Key,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_ERROR_REPORTING=1",
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a cut body fails to parse
	request, err := parseRequest(body)
	if err != nil {
		writeError(w, Step{Status: http.StatusBadRequest, Text: err.Error()})
		return
	}
	s.record(&request)
	step := s.script(request)
	if step.Wait != nil && !s.hold(r, step.Wait) {
		return
	}
	for name, value := range step.Headers {
		w.Header().Set(name, value)
	}
	switch {
	case step.Status != 0:
		writeError(w, step)
	case step.Hang:
		startStream(w, newMessage(request, step))
		s.hold(r, nil)
	case request.stream:
		writeStream(w, newMessage(request, step))
	default:
		writeJSON(w, http.StatusOK, newMessage(request, step))
	}
}

func (s *Server) record(request *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Index = len(s.requests)
	s.requests = append(s.requests, *request)
}

// hold reports whether release came while the answer was still wanted.
func (s *Server) hold(r *http.Request, release <-chan struct{}) bool {
	select {
	case <-release:
		return true
	case <-r.Context().Done():
	case <-s.closing:
	}
	return false
}
