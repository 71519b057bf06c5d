package modelserver

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// renewalTime is how long a renewal takes: long enough for runs that start together to overlap in it.
const renewalTime = 3 * time.Second

// Account stands in for the servers that renew a subscription's login. As theirs do, each refresh token works once.
type Account struct {
	// Env takes the place of Server.Env. It has no API key, and sends all traffic to loopback.
	Env []string

	mu       sync.Mutex
	renewals int
	refusals int
	expiry   time.Time // of the access tokens that it issues
}

// Subscribe logs Claude Code in under home, and Codex in the server's settings, with made-up tokens that expire at the
// given time. Renewing either login renews both, so a test should use one of them.
func (s *Server) Subscribe(t testing.TB, home string, expiry time.Time) *Account {
	t.Helper()
	a := &Account{expiry: time.Now().Add(8 * time.Hour)}
	certificate, authority := selfSigned(t, "platform.claude.com", "console.anthropic.com", "api.anthropic.com", "claude.ai")
	secure := httptest.NewUnstartedServer(http.HandlerFunc(a.serve))
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	secure.StartTLS()
	t.Cleanup(secure.Close)
	proxy := httptest.NewServer(tunnelTo(secure.Listener.Addr(), a.serve))
	t.Cleanup(proxy.Close)

	codex, token := filepath.Join(s.Settings, ".codex"), accessToken(0, expiry)
	for path, text := range map[string]string{
		filepath.Join(home, "authority.pem"): authority,
		filepath.Join(home, ".claude", ".credentials.json"): fmt.Sprintf(
			`{"claudeAiOauth":{"accessToken":%q,"refreshToken":%q,"expiresAt":%d,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`,
			token, refreshToken(0), expiry.UnixMilli()),
		filepath.Join(codex, "auth.json"): fmt.Sprintf(
			`{"auth_mode":"chatgpt","tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":%q,"account_id":"made-up"},"last_refresh":%q}`,
			token, refreshToken(0), time.Now().UTC().Format(time.RFC3339)),
		filepath.Join(codex, "config.toml"): fmt.Sprintf("chatgpt_base_url = %q\n", proxy.URL) +
			strings.Replace(fmt.Sprintf(codexSettings, s.URL), `env_key = "CODEX_API_KEY"`, "requires_openai_auth = true", 1),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	a.Env = append(slices.DeleteFunc(s.Env(), func(setting string) bool { return strings.HasSuffix(setting, "="+Key) }),
		"HTTPS_PROXY="+proxy.URL, "NO_PROXY=127.0.0.1", "NODE_EXTRA_CA_CERTS="+filepath.Join(home, "authority.pem"),
		"CODEX_REFRESH_TOKEN_URL_OVERRIDE="+proxy.URL+"/oauth/token")
	return a
}

// Renewals counts the renewals that were granted, and those that were refused because their token had been used.
func (a *Account) Renewals() (granted, refused int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.renewals, a.refusals
}

// Tokens returns the tokens of the last renewal.
func (a *Account) Tokens() (access, refresh string) {
	granted, _ := a.Renewals()
	return accessToken(granted, a.expiry), refreshToken(granted)
}

func (a *Account) serve(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, "/oauth/token") {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	granted := a.redeem(string(body))
	time.Sleep(renewalTime)
	if !granted {
		writeJSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant", "code": "refresh_token_reused"})
		return
	}
	access, refresh := a.Tokens()
	writeJSON(w, http.StatusOK, json.RawMessage(fmt.Sprintf(
		`{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":28800,"scope":"user:inference user:profile"}`, access, refresh)))
}

func (a *Account) redeem(request string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !strings.Contains(request, refreshToken(a.renewals)) {
		a.refusals++
		return false
	}
	a.renewals++
	return true
}

func refreshToken(n int) string { return fmt.Sprintf("made-up-%d-refresh", n) }

// accessToken is an unsigned JSON Web Token, from which Codex reads the expiry.
func accessToken(n int, expiry time.Time) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"n":%d,"exp":%d,"https://api.openai.com/auth":{"chatgpt_account_id":"made-up","chatgpt_plan_type":"pro"}}`, n, expiry.Unix())
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + ".made-up"
}
