package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"railyard/internal/config"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard"
	"railyard/internal/yard/confine"
)

const (
	sendTimeout = 15 * time.Second
	// quoted is how much of a target's complaint is repeated.
	quoted = 200
)

// refusal is a webhook's answer other than success.
type refusal struct {
	status, body string
	retryAfter   time.Duration
}

func (r *refusal) Error() string { return strings.TrimSpace("it answered " + r.status + " " + r.body) }

func send(ctx context.Context, y *yard.Yard, t config.Target, n Notice) (err error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if t.Command != "" {
		return run(ctx, t.Command, y.Config().Dir(), n)
	}
	address := t.Webhook
	if t.WebhookSecret != "" {
		address, err = y.Secrets.Vault().Get(t.WebhookSecret)
		if err != nil {
			return err
		}
	}
	return post(ctx, strings.TrimSpace(address), n)
}

// post sends what Slack's incoming webhooks take. Its errors leave out the address, which is a credential.
func post(ctx context.Context, address string, n Notice) error {
	body, _ := json.Marshal(struct { // text can always be marshalled
		Text   string `json:"text"`
		Mrkdwn bool   `json:"mrkdwn"`
	}{Text: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(n.Text)})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil || !config.IsWebAddress(address) {
		return errors.New("it is not an http or https address")
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would be followed without the body, and pass for success.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // always a *url.Error
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	said, _ := io.ReadAll(io.LimitReader(response.Body, quoted))
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &refusal{response.Status, safetext.Line(string(said)), time.Duration(seconds) * time.Second}
}

// run gives the notice to a command as data, never as a part of its line.
func run(ctx context.Context, command, dir string, n Notice) error {
	input, _ := json.Marshal(n) // plain numbers and text
	var complaint head
	exit, err := proc.Run(ctx, proc.Spec{
		Argv: []string{"sh", "-c", command}, Dir: dir, Stdin: bytes.NewReader(append(input, '\n')), Stderr: &complaint,
		Env: append(confine.Environ(nil), "RY_EVENT="+string(n.Event), "RY_BEAD="+n.Bead, "RY_TEXT="+n.Text),
	})
	if err == nil && exit.Code != 0 {
		return fmt.Errorf("it exited with status %d: %s", exit.Code, safetext.Line(string(complaint)))
	}
	return err
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), quoted-len(*h))]...)
	return len(p), nil
}

// label names a target without giving away what may be secret in it.
func label(t config.Target) string {
	if t.WebhookSecret != "" {
		return "the webhook in the secret " + t.WebhookSecret
	}
	if address, err := url.Parse(t.Webhook); err == nil && address.Host != "" {
		return "the webhook at " + address.Host
	}
	return "the command " + strings.Fields(t.Command)[0]
}
