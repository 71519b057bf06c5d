package plain

import (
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

// Masker hides the values of variables whose names say that they are secret, and any others given.
func Masker(environ []string, secrets ...string) *strings.Replacer {
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && secretName().MatchString(name) {
			secrets = append(secrets, value)
		}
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
