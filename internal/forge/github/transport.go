package github

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxReply = 64 << 20
	maxCache = 32 << 20
	// writeGap is the pause that GitHub asks for between requests that change something.
	writeGap = time.Second
	// writeGrace is how long a write that is under way may go on after its caller has given up.
	writeGrace = 3 * time.Second
)

// transport follows GitHub's advice to clients: one request at a time, a pause
// between writes, none while limited, and conditional reads, which are free when nothing has changed.
type transport struct {
	next     http.RoundTripper
	api      string
	getToken func(context.Context) (string, error)

	turn      chan struct{} // guards all below
	token     string
	limit     limiter
	lastWrite time.Time
	cache     map[string]reply // by URL
	cached    int              // bytes
}

type reply struct {
	header http.Header
	body   []byte
}

func newTransport(api string, token func(context.Context) (string, error)) *transport {
	return &transport{next: http.DefaultTransport, api: api, getToken: token, turn: make(chan struct{}, 1), cache: map[string]reply{}}
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
	req = req.Clone(req.Context())
	if err := t.prepare(req); err != nil {
		return nil, err
	}
	if req.Method != http.MethodGet {
		// A write that was cancelled may take effect after its retry has checked for it, and so be applied twice.
		ctx, cancel := context.WithCancel(context.WithoutCancel(req.Context()))
		defer cancel()
		defer context.AfterFunc(req.Context(), func() { time.AfterFunc(writeGrace, cancel) })()
		req = req.WithContext(ctx)
	}
	resp, err := t.next.RoundTrip(req)
	if req.Method != http.MethodGet {
		t.lastWrite = time.Now()
	}
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return nil, err
	}
	if err := t.limit.note(resp, body, time.Now()); err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusUnauthorized {
		t.token = ""
	}
	resp.Body = io.NopCloser(bytes.NewReader(t.throughCache(req, resp, body)))
	return resp, nil
}

func (t *transport) prepare(req *http.Request) (err error) {
	if !strings.HasPrefix(t.api, (&url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host}).String()+"/") {
		return fmt.Errorf("it redirects to %s, which does not get the token; check `github.api_url`", req.URL.Host)
	}
	if err := t.limit.check(time.Now()); err != nil {
		return err
	}
	if t.token == "" {
		t.token, err = t.getToken(req.Context())
		if err != nil {
			return err
		}
	}
	req.Header.Set("Authorization", "Bearer "+t.token)
	if req.Method != http.MethodGet {
		return sleep(req.Context(), time.Until(t.lastWrite.Add(writeGap)))
	}
	if old, ok := t.cache[req.URL.String()]; ok {
		req.Header.Set("If-None-Match", old.header.Get("ETag"))
	}
	return nil
}

// throughCache caches a reply that allows a conditional request, and replaces "not modified" with the cached reply.
func (t *transport) throughCache(req *http.Request, resp *http.Response, body []byte) []byte {
	key := req.URL.String()
	old, kept := t.cache[key]
	switch {
	case req.Method != http.MethodGet:
	case resp.StatusCode == http.StatusNotModified && kept:
		if resp.Header.Get("Link") == "" {
			resp.Header["Link"] = old.header["Link"]
		}
		resp.StatusCode = http.StatusOK
		return old.body
	case resp.StatusCode == http.StatusOK && resp.Header.Get("ETag") != "" && !fullLastPage(resp, body):
		t.cached += len(body) - len(old.body)
		if t.cached > maxCache {
			t.cache, t.cached = map[string]reply{}, len(body)
		}
		t.cache[key] = reply{resp.Header, body}
	}
	return body
}

// fullLastPage reports whether a page may gain a next page while its own content stays the same. A "not modified" reply
// might hide that.
func fullLastPage(resp *http.Response, body []byte) bool {
	var items []json.RawMessage
	return !strings.Contains(resp.Header.Get("Link"), `rel="next"`) && json.Unmarshal(body, &items) == nil && len(items) >= fullPages.PerPage
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
