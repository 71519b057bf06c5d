package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

var codexProfile = Profile{
	Runtime: Codex, Title: "Codex", Package: "@openai/codex", Tested: "0.177.3", Cost: Tokens, HandsIn: true,
	Home: Home{
		Folder: ".codex", Variable: "CODEX_HOME",
		Sessions: []string{"sessions"}, Logins: []string{"auth.json"}, ReplacesLogin: true,
		Settings: []string{"config.toml", "AGENTS.md", "rules", "skills", "packages"},
	},
	keyVariables: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
	storedKeys:   []storedKey{{"auth.json", lazyPattern(`"auth_mode"\s*:\s*"(apikey)"`)}},
	loginDue:     codexLoginDue,
	program:      codexProgram,
	headless:     codexHeadless,
	interactive:  codexInteractive,
}

// maxArgument is under the 128 KB that Linux allows one argument.
const maxArgument = 120 << 10

func codexProgram(command string) string { return cmp.Or(command, string(Codex)) }

func codexHeadless(spec Spec, p *progress) (invocation, dialect) {
	argv := append([]string{codexProgram(spec.Command), "exec", "--json", "--skip-git-repo-check"}, codexOptions(spec)...)
	argv, env := withCodexServers(argv, spec)
	if spec.Resume != "" {
		argv = append(argv, "resume", spec.Resume)
	}
	c := newCodex(spec, p)
	return invocation{argv: append(argv, "-"), env: env, input: fixedInput(spec.Prompt), catchUp: c.catchUp}, c
}

func codexInteractive(spec Spec, promptFile, request string) invocation {
	instructions := toml(spec.Prompt)
	if len(instructions) > maxArgument {
		instructions = toml("Before anything else, read your instructions in " + promptFile)
	}
	// The shared background server would run commands without this run's variables.
	argv := append([]string{codexProgram(spec.Command), "--no-daemon", "-c", "developer_instructions=" + instructions}, codexOptions(spec)...)
	argv, env := withCodexServers(argv, spec)
	if spec.Resume != "" {
		argv = slices.Insert(argv, 1, "resume", spec.Resume)
	}
	if request != "" {
		argv = append(argv, "--", request)
	}
	return invocation{argv: argv, env: env}
}

func codexOptions(spec Spec) []string {
	options := []string{
		"-c", `approval_policy="never"`,
		// A login shell resets PATH on Debian, and `ry` is lost.
		"-c", "allow_login_shell=false",
		// The user's settings may keep variables from commands.
		"-c", "shell_environment_policy.set.RY_LINK=" + toml(spec.Link),
	}
	if spec.Model != "" {
		options = append(options, "--model="+spec.Model)
	}
	if spec.ReadOnly {
		return append(options, codexReadOnly(spec)...)
	}
	options = append(options, "--sandbox", "workspace-write")
	for _, dir := range []string{filepath.Join(spec.Dir, ".git"), spec.Link, cacheDir(spec)} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			options = append(options, "--add-dir", dir)
		}
	}
	return options
}

// codexReadOnly is the read-only sandbox with one writable folder, Spec.Link. Shells need that folder too, as a place
// for here-documents.
func codexReadOnly(spec Spec) []string {
	return []string{
		"-c", `default_permissions="railyard"`,
		"-c", fmt.Sprintf(`permissions.railyard={extends=":read-only",filesystem={%s="write"}}`, toml(spec.Link)),
		"-c", "shell_environment_policy.set.TMPDIR=" + toml(spec.Link),
		"-c", "shell_environment_policy.set.TMPPREFIX=" + toml(filepath.Join(spec.Link, "zsh")),
	}
}

// cacheDir is the user's cache folder, without which Go and others cannot build.
func cacheDir(spec Spec) string {
	if runtime.GOOS == "darwin" {
		return expand("~/Library/Caches", spec.environment())
	}
	return spec.settingsDir("XDG_CACHE_HOME", ".cache")
}

// toml quotes text. A string in JSON is one in TOML too.
func toml(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}
