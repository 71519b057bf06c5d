package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
)

// credentials are where well-known programs keep a user's keys and tokens, from the home folder.
var credentials = []string{
	".ssh", ".gnupg", ".netrc", ".git-credentials", ".git-credential-cache", ".password-store", ".local/share/keyrings",
	".aws", ".azure", ".kube", ".docker", ".Xauthority",
}

// configCredentials are the same, from the folder for settings.
var configCredentials = []string{"gh", "git/credentials", "gcloud", "railyard"}

// credentialVariables name other places for the same. KUBECONFIG may be a list.
var credentialVariables = []string{
	"SSH_AUTH_SOCK", "GNUPGHOME", "PASSWORD_STORE_DIR", "XAUTHORITY", "GH_CONFIG_DIR",
	"AWS_SHARED_CREDENTIALS_FILE", "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG", "DOCKER_CONFIG", "KUBECONFIG",
}

// agentHome is the folder in which an agent's program keeps its settings, login and sessions.
type agentHome struct {
	folder           string // in the home folder
	variable         string // names another folder, or with forHome another home
	forHome          bool
	beside           string // a file of settings next to the folder
	sessions, logins []string
	settings         []string
}

var agentHomes = map[string]agentHome{
	"claude": {
		folder: ".claude", variable: "CLAUDE_CONFIG_DIR", beside: ".claude.json",
		sessions: []string{"projects"}, logins: []string{".credentials.json"},
		settings: []string{".claude.json", "settings.json", "CLAUDE.md", "rules", "agents", "commands", "skills", "plugins", "local"},
	},
	"codex": {
		folder: ".codex", variable: "CODEX_HOME",
		sessions: []string{"sessions"}, logins: []string{"auth.json"},
		settings: []string{"config.toml", "AGENTS.md", "rules", "skills", "packages"},
	},
	"gemini": {
		folder: ".gemini", variable: "GEMINI_CLI_HOME", forHome: true,
		sessions: []string{"tmp"}, logins: []string{"oauth_creds.json"},
		settings: []string{"settings.json", "google_accounts.json", "GEMINI.md", ".env", "extensions", "policies", "skills"},
	},
}

func (a agentHome) path(home string) string {
	if a.forHome {
		return filepath.Join(cmp.Or(os.Getenv(a.variable), home), a.folder)
	}
	return cmp.Or(os.Getenv(a.variable), filepath.Join(home, a.folder))
}

// GuardHome leaves the home folder and PATH readable, for the toolchains in them,
// and hides the credentials there and the agents' own folders.
func (b *Box) GuardHome(home string) {
	b.Need(append(filepath.SplitList(os.Getenv("PATH")), home)...)
	b.Hide(under(home, credentials)...)
	b.Hide(under(filepath.Join(home, ".config"), configCredentials)...)
	b.Hide(under(os.Getenv("XDG_CONFIG_HOME"), configCredentials)...)
	for _, variable := range credentialVariables {
		b.Hide(filepath.SplitList(os.Getenv(variable))...)
	}
	for _, a := range agentHomes {
		b.Hide(a.path(home), filepath.Join(home, a.folder))
		if a.beside != "" {
			b.Hide(filepath.Join(home, a.beside))
		}
	}
}

// OwnCaches puts folders of the box's own, kept in store, in the place of the
// user's caches. Builds need to write there, and the user's own builds trust what they find.
func (b *Box) OwnCaches(home, store string) {
	b.Replace(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), filepath.Join(store, "cache"))
	b.Replace(filepath.Join(home, ".npm"), filepath.Join(store, "npm"))
}

// Host gives an agent's program the folder that it expects. Its settings are
// read-only, since the user's own sessions run the hooks in them. Its login is
// writable, since tokens are renewed. Its sessions are kept in store.
func (b *Box) Host(runtime, home, store string) {
	a, known := agentHomes[runtime]
	if !known {
		return
	}
	folder := a.path(home)
	b.Empty(folder)
	for _, name := range a.sessions {
		b.Replace(filepath.Join(folder, name), filepath.Join(store, name))
	}
	b.Read(under(folder, a.settings)...)
	b.Write(under(folder, a.logins)...)
	if a.beside != "" {
		b.Read(filepath.Join(home, a.beside))
	}
}

func under(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
