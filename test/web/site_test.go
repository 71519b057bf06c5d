// Package web tests the dashboard as its users meet it: `ry web` on a real yard, over HTTP and in Chromium.
package web

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"

	"railyard/internal/yard/statedir"
	"railyard/test/rig"
)

// site is a yard with a dashboard.
type site struct {
	*rig.Yard
	statedir.Dashboard
	server *rig.Process
	spec   *openapi3.T
	// routes finds the spec's path for an address.
	routes   *http.ServeMux
	answered map[*openapi3.Operation]bool
}

func serve(t *testing.T, o rig.Options) *site {
	t.Helper()
	s := &site{Yard: rig.New(t, o), routes: http.NewServeMux(), answered: map[*openapi3.Operation]bool{}}
	s.listen("0")
	var err error
	s.spec, err = openapi3.NewLoader().LoadFromFile("../../internal/ui/web/openapi.yaml")
	require.NoError(t, err)
	for path := range s.spec.Paths.Map() {
		s.routes.Handle(path, http.NotFoundHandler())
	}
	return s
}

func (s *site) listen(port string) {
	s.T.Helper()
	s.server = s.Spawn("web", "--port", port, "--json")
	s.Until("`ry web` has printed a line", func() bool { return strings.HasSuffix(s.server.Output(), "\n") })
	require.NoError(s.T, json.Unmarshal([]byte(s.server.Output()), &s.Dashboard), s.server.Output())
}

// request sends the token. Headers come in pairs, and an empty value removes one.
func (s *site) request(route, body string, headers ...string) *http.Response {
	s.T.Helper()
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	require.NoError(s.T, err)
	r.Header.Set("Authorization", "Bearer "+s.Token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
		if headers[i+1] == "" {
			r.Header.Del(headers[i])
		}
	}
	r.Host = r.Header.Get("Host")
	client := http.Client{Timeout: rig.Patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(r)
	require.NoError(s.T, err)
	s.T.Cleanup(func() { response.Body.Close() })
	return response
}

// expect requires a status and returns the body. What the API takes and answers must fit its OpenAPI file.
func (s *site) expect(status int, route, body string, headers ...string) string {
	s.T.Helper()
	response := s.request(route, body, headers...)
	answer, err := io.ReadAll(response.Body)
	require.NoError(s.T, err)
	require.Equal(s.T, status, response.StatusCode, "%s: %s", route, answer)
	if _, path := s.routes.Handler(response.Request); path != "" && status == http.StatusOK {
		op := s.spec.Paths.Value(path).GetOperation(response.Request.Method)
		s.answered[op] = true
		if body != "" {
			s.requireFit(route, op.RequestBody.Value.Content["application/json"], []byte(body))
		}
		described := op.Responses.Status(status).Value.Content.Get(response.Header.Get("Content-Type"))
		require.NotNil(s.T, described, "%s: the type of the answer is not described", route)
		if response.Header.Get("Content-Type") == "application/json" {
			s.requireFit(route, described, answer)
		}
	}
	return string(answer)
}

func (s *site) requireFit(route string, described *openapi3.MediaType, text []byte) {
	s.T.Helper()
	var value any
	require.NoError(s.T, json.NewDecoder(bytes.NewReader(text)).Decode(&value))
	require.NoError(s.T, described.Schema.Value.VisitJSON(value), route)
}

func call[T any](s *site, route, body string) (v T) {
	s.T.Helper()
	require.NoError(s.T, json.Unmarshal([]byte(s.expect(http.StatusOK, route, body)), &v))
	return v
}

// shows requires a page to hold some texts, and returns it.
func (s *site) shows(path string, texts ...string) string {
	s.T.Helper()
	page := s.expect(http.StatusOK, "GET "+path, "")
	for _, text := range texts {
		require.Contains(s.T, page, text, path)
	}
	return page
}

// planning is an agent for every phase. Its first implementing run leaves a step for the second.
const planning = `case $RY_PHASE in
research) printf '# %s\ntext\n' 'Task Understanding' 'Key Findings' 'Relevant Code' Recommendations | ry doc put $RY_BEAD research; ry complete $RY_BEAD read ;;
plan) printf '# Overview\nLay the track.\n# Subtasks\n1. Survey\n2. Build\n' | ry doc put $RY_BEAD plan
	echo 'Mind the gauge.' | ry doc put $RY_BEAD scratchpad; ry complete $RY_BEAD planned ;;
qa) ry complete $RY_BEAD fine --verdict approve ;;
*) . "$SHARED/implement.sh" ;;
esac`

const inTwoSteps = `if [ ! -e survey.txt ]; then
	echo level > survey.txt; ry step set $RY_BEAD 1 --status done
	echo 'The ground is soft.' | ry doc put $RY_BEAD scratchpad; echo 'The ground is firm.' | ry doc put $RY_BEAD scratchpad
	ry progress $RY_BEAD surveyed --remaining 'the building' --evidence 'see survey.txt'
else
	echo 'a built repository' > README; ry step set $RY_BEAD 2 --status done; ry complete $RY_BEAD built
fi`
