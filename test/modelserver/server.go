// Package modelserver is a scripted stand-in on loopback for the APIs of
// Anthropic, OpenAI and Google, so that tests can drive the real Claude Code,
// Codex and Gemini CLI without an account.
package modelserver

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Key is the made-up API key in Env.
const Key = "sk-ant-made-up-for-railyard-tests-0123456789"

// Every answer reports this usage. Only Codex and Gemini CLI are told of cached
// tokens, which their APIs count as input too.
const (
	InputTokens  = 1000
	OutputTokens = 100
	CachedTokens = 200
)

// Step is the answer to one request.
type Step struct {
	// Text is what the model says, or with Status the error's message.
	Text string
	// Shell is a command for the CLI's shell tool.
	Shell string
	// Tool names any other tool to call, and Args is marshalled as its input.
	Tool string
	Args any
	// Namespace is the group of tools that Tool is in, for Codex.
	Namespace string
	// Status makes the answer an HTTP error.
	Status int
	// Code is the error's type, where the status alone does not imply it.
	Code    string
	Headers map[string]string
	// Hang starts the answer and never finishes it. Cut then drops the connection.
	Hang, Cut bool
	// Wait holds the answer back until it is closed or yields a value.
	Wait <-chan struct{}
}

// Server answers model requests until its test ends.
type Server struct {
	// URL is the base address.
	URL string
	// Settings holds the folders .codex and .gemini, with those CLIs' settings and sessions.
	Settings string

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
	mux.Handle("POST /v1/messages", s.handler(anthropic{}))
	mux.Handle("POST /v1/responses", s.handler(openAI{}))
	mux.Handle("POST /v1/chat/completions", s.handler(chat{}))
	mux.Handle("POST /v1beta/models/{call}", s.handler(google{}))
	listener := httptest.NewServer(mux)
	s.URL = listener.URL
	s.configure(t)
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

// protocol is one provider's API.
type protocol interface {
	parse(body []byte, r *http.Request) (Request, error)
	// reply writes the step's answer, or only its start if the step hangs.
	reply(w http.ResponseWriter, r Request, step Step)
	refuse(w http.ResponseWriter, step Step)
}

func (s *Server) handler(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a cut body fails to parse
		request, err := p.parse(body, r)
		request.Token = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case err != nil:
			p.refuse(w, Step{Status: http.StatusBadRequest, Text: "read the request: " + err.Error()})
		case request.routing:
			p.reply(w, request, Step{Text: route})
		default:
			s.record(&request)
			s.answer(w, r, p, request)
		}
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, p protocol, request Request) {
	step := s.script(request)
	if step.Wait != nil && !s.hold(r, step.Wait) {
		return
	}
	for name, value := range step.Headers {
		w.Header().Set(name, value)
	}
	if step.Status != 0 {
		p.refuse(w, step)
		return
	}
	if step.Shell == "" && step.Tool == "" {
		step.Text = cmp.Or(step.Text, "Done.")
	}
	step.Hang = step.Hang || step.Cut
	p.reply(w, request, step)
	switch {
	case step.Cut:
		panic(http.ErrAbortHandler)
	case step.Hang:
		s.hold(r, nil)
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
