package agent

import (
	"os"
	"path/filepath"
	"slices"
)

// giveGeminiServers gives a run its MCP servers. Gemini CLI has no flag for them, and takes system settings only from a
// file of root's. So the run gets a folder of its own, which links to what the user's holds and has one more extension.
func giveGeminiServers(how *invocation, spec Spec) {
	const extensions, name = "extensions", "railyard-servers"
	users, home := spec.folder(geminiHome), filepath.Join(spec.Link, "gemini")
	own := filepath.Join(home, geminiHome.Folder)
	how.env = append(how.env, geminiHome.Variable+"="+home)
	how.files[filepath.Join(own, extensions, name, "gemini-extension.json")] = mcpFile{Name: name, Version: "1.0.0"}.with(spec.MCP)

	for _, sessions := range geminiHome.Sessions {
		_ = os.MkdirAll(filepath.Join(users, sessions), 0o700) // the CLI reports a folder that it cannot use
	}
	shared := slices.Concat(geminiHome.Sessions, geminiHome.Logins, geminiHome.Settings)
	installed, _ := os.ReadDir(filepath.Join(users, extensions))
	for _, entry := range installed {
		shared = append(shared, filepath.Join(extensions, entry.Name()))
	}
	how.links = map[string]string{}
	for _, path := range shared {
		if _, err := os.Stat(filepath.Join(users, path)); err == nil && path != extensions {
			how.links[filepath.Join(own, path)] = filepath.Join(users, path)
		}
	}
}
