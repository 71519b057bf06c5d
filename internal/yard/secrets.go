package yard

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"railyard/internal/embedded"
	"railyard/internal/plain"
	"railyard/internal/vault"
)

// shortestMasked keeps a trial value such as "x" from being masked wherever it occurs.
const shortestMasked = 4

// secrets are the values that this process masks. One that leaves the vault stays, since an agent may still have it.
type secrets struct {
	mu      sync.Mutex
	values  []string
	changed time.Time // the vault, when it was read
	masker  *strings.Replacer
}

// Vault holds the yard's secrets.
func (y *Yard) Vault() vault.Vault {
	return vault.Vault{Dir: y.Path("vault"), KeyFile: vault.KeyFile()}
}

// CheckSecrets opens every secret that the config names.
func (y *Yard) CheckSecrets() error {
	for _, name := range y.Config().SecretNames() {
		if _, err := y.Vault().Get(name); err != nil {
			return err
		}
	}
	return nil
}

// SecretVariables turns an agent's `secrets` into entries for its environment, less the variables withheld.
func (y *Yard) SecretVariables(names map[string]string, withhold ...string) (env []string, err error) {
	for variable, name := range names {
		if slices.Contains(withhold, variable) {
			continue
		}
		value, err := y.Vault().Get(name)
		if err != nil {
			return nil, err
		}
		y.Conceal(value)
		env = append(env, variable+"="+value)
	}
	return env, nil
}

// configuredPassword is the password for the server that `dolt:` names.
func (y *Yard) configuredPassword() (string, error) {
	password, d := os.Getenv(embedded.EnvPassword), y.first.Dolt
	if password != "" || d == nil || d.PasswordSecret == "" {
		return password, nil
	}
	return y.Vault().Get(d.PasswordSecret)
}

// Mask hides the secrets in the vault and in this process's environment, and the database's password.
func (y *Yard) Mask(text string) string {
	s := &y.secrets
	s.mu.Lock()
	if changed := y.Vault().Changed(); !changed.Equal(s.changed) {
		s.changed = changed
		s.add(y.Vault().Values())
	}
	if s.masker == nil {
		s.masker = plain.Masker(os.Environ(), slices.Clone(s.values)...)
	}
	masker := s.masker
	s.mu.Unlock()
	return masker.Replace(text)
}

// Conceal has Mask hide these values too.
func (y *Yard) Conceal(values ...string) {
	y.secrets.mu.Lock()
	defer y.secrets.mu.Unlock()
	y.secrets.add(values)
}

// add takes each line for a secret, since logs are masked a line at a time.
func (s *secrets) add(values []string) {
	for line := range strings.Lines(strings.Join(values, "\n")) {
		if line = strings.TrimSpace(line); len(line) >= shortestMasked && !slices.Contains(s.values, line) {
			s.values, s.masker = append(s.values, line), nil
		}
	}
}
