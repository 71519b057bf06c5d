package safetext

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shortestSecret keeps values such as "true" from being masked wherever they occur.
const shortestSecret = 8

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(^|_)KEY|APIKEY)($|_)`)
})

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/:]*:([^/]*)@`) })

var jsonEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Masker hides the values of variables whose names say that they are secret, passwords in URLs, and any others given.
func Masker(environ []string, secrets ...string) *strings.Replacer {
	for _, variable := range environ {
		secrets = append(secrets, secretsIn(variable)...)
	}
	// Agents print JSON, in which a secret's quotes and backslashes are escaped.
	for _, secret := range secrets {
		secrets = append(secrets, jsonEscapes.Replace(secret))
	}
	// The longest goes first, so that one which contains another is hidden whole.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, "[masked]")
		}
	}
	return strings.NewReplacer(pairs...)
}

// secretsIn lists what a NAME=value must not show. Logs are masked a line at a time, so each line counts.
func secretsIn(variable string) (secrets []string) {
	name, value, _ := strings.Cut(variable, "=")
	if secretName().MatchString(name) {
		for line := range strings.Lines(value) {
			secrets = append(secrets, strings.TrimSpace(line))
		}
	}
	if match := urlPassword().FindStringSubmatch(value); match != nil {
		decoded, _ := url.PathUnescape(match[1])
		secrets = append(secrets, match[1], decoded)
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < shortestSecret })
}
