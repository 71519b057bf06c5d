package modelserver

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func post(t *testing.T, s *Server, body string) *http.Response {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/messages?beta=true", strings.NewReader(body))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func answer(t *testing.T, s *Server, body string) string {
	text, err := io.ReadAll(post(t, s, body).Body)
	require.NoError(t, err)
	return string(text)
}

func TestStepsAreServedInOrderAndTheLastRepeats(t *testing.T) {
	released := make(chan struct{})
	close(released)
	s := Start(t, Step{Text: "Look.", Shell: "ls", Wait: released}, Step{Hang: true}, Step{Text: "Bye."},
		Step{Status: 429, Headers: map[string]string{"Retry-After": "3"}})
	require.Contains(t, s.Env(), "ANTHROPIC_BASE_URL="+s.URL)
	require.Regexp(t, `(?s)message_start.*Look\..*"Bash".*command.*ls.*message_stop`, answer(t, s, `{"stream":true}`))
	require.Equal(t, "text/event-stream", post(t, s, `{}`).Header.Get("Content-Type"))
	require.Contains(t, answer(t, s, `{}`), `"content":[{"type":"text","text":"Bye."}]`)
	require.Equal(t, "3", post(t, s, `{}`).Header.Get("Retry-After"))
	require.Contains(t, answer(t, s, `{}`), "rate_limit_error")
	require.Equal(t, http.StatusBadRequest, post(t, s, `{`).StatusCode)
}

func TestRequestsOfferTheConversation(t *testing.T) {
	s := Start(t)
	post(t, s, `{"model":"m","system":[{"text":"rules"}],"tools":[{"name":"Bash"}],"messages":[
		{"role":"user","content":"task"},
		{"role":"assistant","content":[{"input":{"command":"ls"}}]},
		{"role":"user","content":[{"content":[{"text":"files"}]}]}]}`)
	r := s.Requests()[0]
	require.Equal(t, 1, r.Turns)
	require.Equal(t, []string{"rules", "task", `{"command":"ls"}`, "files"}, strings.Fields(r.Text))
	require.Equal(t, "files", strings.TrimSpace(r.Last))
	require.Equal(t, []string{"Bash"}, r.Tools)
}

func TestClaudeIsThePinnedCopy(t *testing.T) {
	require.Contains(t, Claude(t), "/.tools/agents/")
}
