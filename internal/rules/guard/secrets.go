package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
)

// shortestSecret keeps a value such as "test" from being found everywhere.
const shortestSecret = 8

// credentials are known by their form. Each pattern starts with fixed text, which makes the search fast.
var credentials = []struct {
	what string
	form pattern
}{
	{"a private key", lazy(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\s"'+,]|\\[rn]|[\w-]+: .*)*[A-Za-z0-9+/]{16,}`)},
	{"a private key", lazy(`AGE-SECRET-KEY-1[A-Z0-9]{58}`)},
	{"a private key", lazy(`PuTTY-User-Key-File-\d: \S+\s+Encryption:`)},
	{"an AWS access key", lazy(`AKIA[A-Z0-9]{16}\b`)},
	{"a GitHub token", lazy(`gh[pousr]_[A-Za-z0-9]{36,}`)},
	{"a GitHub token", lazy(`github_pat_\w{60,}`)},
	{"an AWS secret key", lazy(`(?:AWS_SECRET_ACCESS_KEY|aws_secret_access_key)["']? ?[=:] ?["']?[A-Za-z0-9/+]{40}`)},
	{"a registry's token", lazy(`:_authToken ?= ?["']?[\w+/=.-]{20,}`)},
	{"a GitLab token", lazy(`glpat-[\w-]{20,}`)},
	{"an npm token", lazy(`npm_[A-Za-z0-9]{36}\b`)},
	{"a Slack token", lazy(`xox[bpas]-\d{6,}-[\w-]{16,}`)},
	{"a Stripe key", lazy(`sk_live_[A-Za-z0-9]{20,}`)},
	{"a Google API key", lazy(`AIza[\w-]{35}\b`)},
	{"a model provider's key", lazy(`sk-(?:ant|proj|svcacct)-[\w-]{32,}`)},
}

var (
	placeholder = lazy(`(?i)example|x{8}|0{12}`)
	envFile     = lazy(`^\.env(\..+)?$`, `.\.env$`)
	envTemplate = lazy(`example|sample|template|tmpl|dist|default|schema|\.(md|[cm]?[jt]s|enc|age|gpg)$`)
	keyFile     = lazy(`^id_(rsa|dsa|ecdsa|ed25519)$`, `\.(p12|pfx|jks|keystore|tfstate)$`, `^[._](netrc|pgpass|git-credentials|pypirc)$`)
)

// Secrets finds the suspected secrets that the files gain. No finding repeats the secret.
func Secrets(files []File, vault []string) (found bead.Findings) {
	// A secret that only moves from one file to another is in the repository already.
	isNew := func(secret string) bool {
		return !slices.ContainsFunc(files, func(f File) bool { return strings.Contains(f.Before.Text, secret) })
	}
	for _, f := range files {
		if what := secretIn(f, vault, isNew); what != "" {
			suspect := finding(bead.GuardFiles, cmp.Or(f.After.Path, f.Before.Path), "%s", what)
			suspect.Secret = true
			found = append(found, suspect)
		}
	}
	return found
}

// SecretInMessage says what suspected secret a commit message holds, or returns "".
func SecretInMessage(message string) string {
	return secretInText(message, nil, func(string) bool { return true })
}

func secretInText(text string, vault []string, isNew func(string) bool) string {
	for _, value := range vault {
		value = strings.TrimSpace(value)
		if len(value) >= shortestSecret && strings.Contains(text, value) && isNew(value) {
			return "it holds a value from the yard's vault"
		}
	}
	for _, c := range credentials {
		for _, match := range c.form().FindAllString(text, -1) {
			if !placeholder.in(match) && isNew(match) {
				return "it holds what looks like " + c.what
			}
		}
	}
	return ""
}

func secretIn(f File, vault []string, isNew func(string) bool) string {
	if what := cmp.Or(lostEncryption(f), secretInText(f.After.Text, vault, isNew)); what != "" {
		return what
	}
	if !f.hasNewName() || f.After.Size == 0 || f.After.isEncrypted() {
		return ""
	}
	switch name := strings.ToLower(path.Base(f.After.Path)); {
	case envFile.in(name) && !envTemplate.in(name):
		return "it is an environment file, which usually holds secrets"
	case keyFile.in(name):
		return "a file of this name usually holds keys or passwords"
	}
	return ""
}
