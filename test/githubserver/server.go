// Package githubserver plays GitHub's REST API on a loopback port, over a real
// bare repository. It is written from GitHub's documentation, and has only what Railyard asks for.
package githubserver

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// What the server hosts, and whom it lets in.
const (
	Repo  = "acme/app"
	Token = "token-for-the-loopback-server"
	// Writer has write access. Anyone else may only read.
	Writer = "writer"
)

// Server is one repository on an Enterprise-style address.
type Server struct {
	URL     string // the site; the API is under /api/v3
	t       testing.TB
	storage string // the address of the logs

	mu       sync.Mutex
	gitDir   string
	settings Settings
	issues   []*Issue
	checks   map[string][]Check // by commit
	faults   []*Fault
	requests []string
	lastID   int64
}

// Fault answers some requests in place of the server.
type Fault struct {
	Match  string // part of "METHOD /path"
	Times  int    // 0 is until Mend
	Status int    // 0 performs the request and then drops the connection
	Header map[string]string
	Body   string
}

// New starts a server, which ends with the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, checks: map[string][]Check{}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET /issues": s.listIssues, "GET /issues/{n}": s.getIssue, "PATCH /issues/{n}": s.editIssue,
		"GET /issues/{n}/comments": s.listComments, "POST /issues/{n}/comments": s.addComment,
		"GET /collaborators/{user}/permission": s.permission, "GET /commits/{ref}": s.getCommit,
		"GET /pulls": s.listPulls, "POST /pulls": s.addPull, "GET /pulls/{n}": s.getPull, "PATCH /pulls/{n}": s.editPull,
		"GET /pulls/{n}/reviews": s.listReviews, "GET /pulls/{n}/comments": s.listLineComments,
		"GET /commits/{ref}/check-runs":    s.listCheckRuns,
		"GET /commits/{ref}/status":        s.combinedStatus,
		"GET /check-runs/{id}/annotations": s.listAnnotations,
		"GET /actions/runs":                s.listWorkflowRuns, "GET /actions/runs/{id}/jobs": s.listJobs, "GET /actions/jobs/{id}/logs": s.findLog,
		"GET /branches/{name...}": s.getBranch, "GET /rules/branches/{name...}": s.listRules,
	} {
		mux.Handle(strings.Replace(pattern, " ", " /api/v3/repos/"+Repo, 1), handle)
	}
	server := httptest.NewServer(s.guard(mux))
	t.Cleanup(server.Close)
	s.URL = server.URL
	s.startStorage()
	return s
}

// Host makes a bare repository the one behind the API.
func (s *Server) Host(gitDir string) { s.locked(func() { s.gitDir = gitDir }) }

// Config is the YAML that points a yard at the server.
func (s *Server) Config(poll string) string {
	return fmt.Sprintf("github: {repo: %s, api_url: %q, poll: %s}\n", Repo, s.URL, poll)
}

// Break adds a fault.
func (s *Server) Break(f Fault) { s.locked(func() { s.faults = append(s.faults, &f) }) }

// Mend removes all faults.
func (s *Server) Mend() { s.locked(func() { s.faults = nil }) }

// Count says how many requests so far contain match in their "METHOD /path STATUS".
func (s *Server) Count(match string) (n int) {
	s.locked(func() {
		for _, request := range s.requests {
			if strings.Contains(request, match) {
				n++
			}
		}
	})
	return n
}

func (s *Server) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

// guard checks the token, applies faults, and answers conditional requests.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		request := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/api/v3/repos/"+Repo)
		reply, fault := httptest.NewRecorder(), s.fault(request)
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			http.Error(reply, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		case fault != nil && fault.Status != 0:
			for name, value := range fault.Header {
				reply.Header().Set(name, value)
			}
			http.Error(reply, fault.Body, fault.Status)
		default:
			next.ServeHTTP(reply, r)
		}
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(reply.Body.Bytes()))
		if reply.Code == http.StatusOK && r.Header.Get("If-None-Match") == tag {
			reply = httptest.NewRecorder()
			reply.Code = http.StatusNotModified
		}
		s.requests = append(s.requests, fmt.Sprint(request, " ", reply.Code))
		if fault != nil && fault.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), reply.Header())
		w.Header().Set("ETag", tag)
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
}

func (s *Server) fault(request string) *Fault {
	for i, f := range s.faults {
		if strings.Contains(request, f.Match) {
			f.Times--
			if f.Times == 0 {
				s.faults = slices.Delete(s.faults, i, i+1)
			}
			return f
		}
	}
	return nil
}

// object is a JSON object of a reply.
type object = map[string]any

// refusal is a reply other than success.
type refusal struct {
	status  int
	Message string   `json:"message"`
	Errors  []object `json:"errors,omitempty"`
}

var notFound = refusal{http.StatusNotFound, "Not Found", nil}

// handler returns what to send as JSON.
type handler func(http.ResponseWriter, *http.Request) any

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := h(w, r)
	if refused, ok := reply.(refusal); ok {
		w.WriteHeader(refused.status)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

// page cuts the page that a request asks for out of a list, and links to the next.
func (s *Server) page(w http.ResponseWriter, r *http.Request, list []object) []object {
	query := r.URL.Query()
	n, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	n, size = max(n, 1), min(cmp.Or(size, 30), 100)
	query.Set("page", strconv.Itoa(n+1))
	if n*size < len(list) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, r.URL.Path, query.Encode()))
	}
	return append([]object{}, list[min((n-1)*size, len(list)):min(n*size, len(list))]...)
}

// git returns "" if the command fails.
func (s *Server) git(args ...string) string { return s.gitWith(nil, args...) }

func (s *Server) gitWith(env []string, args ...string) string {
	cmd := exec.Command("git", append([]string{"--git-dir", s.gitDir, "-c", "user.name=GitHub", "-c", "user.email=github@example.invalid"}, args...)...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}, env...)
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (s *Server) commit(ref string) string { return s.git("rev-parse", "--verify", ref+"^{commit}") }
