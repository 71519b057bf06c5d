package web

import (
	"crypto/subtle"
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

// signedIn asks for the token. The printed link trades it for a cookie, and so takes it out of the address bar.
func (s *server) signedIn(next http.Handler) http.Handler {
	name := "railyard-" + s.service.Yard.State.ID
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		isToken := func(c *http.Cookie) bool { return s.isToken(c.Value) }
		switch {
		case r.Method == http.MethodGet && r.URL.Path == "/" && s.isToken(r.URL.Query().Get("token")):
			http.SetCookie(w, &http.Cookie{Name: name, Value: s.token, Path: "/", MaxAge: 30 * 24 * 60 * 60, HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case strings.EqualFold(scheme, "Bearer") && s.isToken(bearer), slices.ContainsFunc(r.CookiesNamed(name), isToken):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.refuse(w, r, http.StatusUnauthorized, "this needs the yard's token; open the link that `ry start` or `ry web` prints, or send `Authorization: Bearer TOKEN`")
		}
	})
}

func (s *server) isToken(offered string) bool {
	return subtle.ConstantTimeCompare([]byte(offered), []byte(s.token)) == 1
}
