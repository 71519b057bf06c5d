package github

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"railyard/internal/config"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
)

const (
	publicHost = "github.com"
	publicAPI  = "https://api.github.com/"
)

// Repo names a repository on GitHub.
type Repo struct{ Owner, Name string }

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Address is where a repository's API is.
type Address struct {
	API  string // ends in a slash
	Repo Repo
}

// Locate works out the address from the config, and what that leaves open from the repository's git URL.
func Locate(c config.GitHub, remote string) (at Address, err error) {
	var host, path string
	if repo.IsURL(remote) && !strings.HasPrefix(remote, "file:") {
		host, path, _ = strings.Cut(repo.Normalize(remote), "/")
	}
	owner, name, _ := strings.Cut(cmp.Or(c.Repo, path), "/")
	if owner == "" || name == "" || strings.Contains(name, "/") {
		return at, bead.Invalid("cannot tell which GitHub repository this is; set `github: {repo: OWNER/NAME}` in railyard.yaml")
	}
	at.Repo = Repo{owner, name}
	switch {
	case c.APIURL != "":
		at.API, err = apiOf(c.APIURL)
	case host == "" || host == publicHost || strings.HasSuffix(host, "."+publicHost):
		at.API = publicAPI
	default:
		// A token goes only to a host that its owner has named as GitHub.
		err = bead.Invalidf("%s is not %s; set `github.api_url` in railyard.yaml, to https://%[1]s/api/v3 for GitHub Enterprise Server or to %[3]s for an ssh alias", host, publicHost, publicAPI)
	}
	return at, err
}

// apiOf takes the address of an API, or of the site that it belongs to.
func apiOf(written string) (string, error) {
	u, err := url.Parse(strings.TrimRight(written, "/"))
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
		return "", bead.Invalidf("github.api_url %q is not an https address without a user; write one such as https://github.example.com/api/v3", repo.Redact(written))
	}
	switch host := strings.ToLower(u.Host); {
	case u.Path != "" || strings.HasPrefix(host, "api."):
	case isCloud(host):
		u.Host = "api." + host
	default:
		u.Path = "/api/v3"
	}
	return fmt.Sprintf("%s://%s%s/", u.Scheme, u.Host, u.EscapedPath()), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// isCloud tells GitHub's own hosts from an Enterprise Server.
func isCloud(host string) bool { return host == publicHost || strings.HasSuffix(host, ".ghe.com") }

// Host is the site's name, as `gh` knows it.
func (a Address) Host() string {
	_, rest, _ := strings.Cut(a.API, "://")
	host, _, _ := strings.Cut(rest, "/")
	return strings.TrimPrefix(host, "api.")
}
