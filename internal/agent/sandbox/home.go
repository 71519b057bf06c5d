package sandbox

import (
	"cmp"
	"os"
	"path/filepath"

	"railyard/internal/agent"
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
	for _, a := range agent.Homes() {
		b.Hide(a.Path(home), a.LoginPath(home), filepath.Join(home, a.Folder))
		if a.Beside != "" {
			b.Hide(filepath.Join(home, a.Beside))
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
func (b *Box) Host(a agent.Home, home, store string) {
	if a.Folder == "" {
		return
	}
	folder := a.Path(home)
	b.Empty(folder)
	for _, name := range a.Sessions {
		b.Replace(filepath.Join(folder, name), filepath.Join(store, name))
	}
	if a.State != "" {
		b.Replace(filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), a.State), store+"-state")
	}
	b.Read(under(folder, a.Settings)...)
	if login, copied := CopyOf(a, home); copied {
		b.showCopy(login)
	} else {
		b.Write(under(folder, a.Logins)...)
	}
	if a.LoginVariable != "" {
		b.shareLogin(a, home)
	}
	if a.Beside != "" {
		b.Read(filepath.Join(home, a.Beside))
	}
}

func under(dir string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
