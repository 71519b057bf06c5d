package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// maxBody has room for a bead with every text at its limit.
const maxBody = 4 * bead.MaxText

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
}

// guarded rejects requests that another site makes a browser send, whether under the site's own name or under a name
// rebound to this machine.
func (s *server) guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !isLoopback(r.Host):
			s.refuse(w, r, http.StatusForbidden, "this server answers only as localhost or 127.0.0.1; from another machine, use an SSH tunnel")
		case isForeign(r):
			s.refuse(w, r, http.StatusForbidden, "this server takes no requests from other sites' pages")
		default:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback allows any port, since a tunnel's differs from the server's.
func isLoopback(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower((&url.URL{Host: host}).Hostname()))
}

// isForeign lets another origin do no more than link to a page. Another port of
// this machine is another origin, though the browser sends it the same cookies.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return origin != "http://"+r.Host
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followsLink
}
