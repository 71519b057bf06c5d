package config

import (
	"strings"
	"time"
)

// GitHub says where issues come from and pull requests go. What it leaves empty follows from the repository's URL.
type GitHub struct {
	Repo        string   `json:"repo"` // OWNER/NAME
	APIURL      string   `json:"api_url"`
	TokenSecret string   `json:"token_secret"` // the name of the token in the vault
	Poll        Duration `json:"poll"`
	// IgnoreChecks names the checks whose failures never send a bead back.
	IgnoreChecks []string `json:"ignore_checks,omitzero"`
}

// DefaultTokenSecret is the name under which the vault may hold the token without the config saying so.
const DefaultTokenSecret = "github"

var defaultGitHub = GitHub{TokenSecret: DefaultTokenSecret, Poll: Duration{time.Minute}}

// Advise implements [yamlfile.Adviser].
func (GitHub) Advise(key string) string {
	switch key {
	case "token":
		return "keep the token out of this file: set GH_TOKEN, or store it with `ry secret set github`"
	case "url", "host", "base_url":
		return "use `api_url`"
	}
	return ""
}

func (k *checker) github() {
	at := k.root.Key("github")
	if owner, name, _ := strings.Cut(k.GitHub.Repo, "/"); k.GitHub.Repo != "" && (!isName(owner, "-_") || !isName(name, "-_.") || strings.Trim(name, ".") == "") {
		k.fail(at.Key("repo"), "github.repo must be OWNER/NAME, such as example/app")
	}
	k.secretName(at.Key("token_secret"), k.GitHub.TokenSecret)
	k.length(at, "poll", k.GitHub.Poll)
	if k.Merge.Mode == ModePR && k.GitHub.Repo == "" && !isURL(k.Repo) {
		k.fail(k.root.Key("merge").Key("mode"), "merge.mode pr needs branches pushed to GitHub; set `repo:` to the repository's URL there")
	}
}
