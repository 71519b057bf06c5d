package web

import (
	"crypto/subtle"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	tokenMissing = "this needs the yard's token; open the link that `ry start` or `ry web` prints, or send `Authorization: Bearer TOKEN`"
	tokenWrong   = "that is not this yard's token; `ry web` prints a link with the current one"
)

// signedIn asks for the token. A browser trades it for a cookie at the address of any page, and is then sent to that page.
func (s *server) signedIn(next http.Handler) http.Handler {
	name := "railyard-" + s.service.Yard.State.ID
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		isToken := func(c *http.Cookie) bool { return s.isToken(c.Value) }
		known := strings.EqualFold(scheme, "Bearer") && s.isToken(bearer) || slices.ContainsFunc(r.CookiesNamed(name), isToken)
		switch offered := offeredToken(r); {
		case s.isToken(offered):
			http.SetCookie(w, &http.Cookie{Name: name, Value: s.token, Path: "/", MaxAge: 30 * 24 * 60 * 60, HttpOnly: true, SameSite: http.SameSiteLaxMode})
			redirectWithoutToken(w, r)
		case known && offered != "":
			redirectWithoutToken(w, r)
		case known:
			next.ServeHTTP(w, r)
		default:
			refusal := problem{Status: http.StatusUnauthorized, Error: tokenMissing}
			if offered != "" {
				refusal.Error, refusal.WrongToken = tokenWrong, true
			}
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.explain(w, r, refusal)
		}
	})
}

var tokenInLink = regexp.MustCompile(`[?&]token=([^&#\s]+)`)

// offeredToken reads the token of a page's link, or of the sign-in form, into which the whole link may be pasted.
func offeredToken(r *http.Request) string {
	if strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == "/metrics" {
		return ""
	}
	typed := r.FormValue("token")
	if found := tokenInLink.FindStringSubmatch(typed); found != nil {
		return found[1]
	}
	return strings.TrimSpace(typed)
}

// redirectWithoutToken takes the token out of the address bar.
func redirectWithoutToken(w http.ResponseWriter, r *http.Request) {
	address, query := *r.URL, r.URL.Query()
	query.Del("token")
	address.RawQuery = query.Encode()
	http.Redirect(w, r, address.RequestURI(), http.StatusSeeOther)
}

func (s *server) isToken(offered string) bool {
	return subtle.ConstantTimeCompare([]byte(offered), []byte(s.token)) == 1
}
