// Package secrets hands a yard's secrets to those who need them, and masks them everywhere else.
package secrets

import (
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"railyard/internal/config/vault"
	"railyard/internal/store/embedded"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/settings"
	"railyard/internal/yard/statedir"
)

// shortestMasked keeps a trial value such as "x" from being masked wherever it occurs.
const shortestMasked = 4

// Secrets holds the values that this process masks. A value that leaves the vault stays masked, since an agent may still have it.
type Secrets struct {
	settings *settings.Live
	state    *statedir.Folder

	mu      sync.Mutex
	values  []string
	changed time.Time // the vault, when it was read
	masker  *strings.Replacer
}

// Vault holds the yard's secrets.
func (s *Secrets) Vault() vault.Vault {
	return vault.Vault{Dir: s.state.Path("vault"), KeyFile: vault.KeyFile()}
}

// Check opens every secret that the config names.
func (s *Secrets) Check() error {
	for _, name := range s.settings.Config().SecretNames() {
		if _, err := s.Vault().Get(name); err != nil {
			return err
		}
	}
	return nil
}

// Variables turns an agent's `secrets` into entries for its environment, less the variables withheld.
func (s *Secrets) Variables(names map[string]string, withhold ...string) (env []string, err error) {
	for variable, name := range names {
		if slices.Contains(withhold, variable) {
			continue
		}
		value, err := s.Vault().Get(name)
		if err != nil {
			return nil, err
		}
		s.Conceal(value)
		env = append(env, variable+"="+value)
	}
	return env, nil
}

// DatabasePassword is the password for the server that `dolt:` names.
func (s *Secrets) DatabasePassword() (string, error) {
	password, d := os.Getenv(embedded.EnvPassword), s.settings.Started.Dolt
	if password != "" || d == nil || d.PasswordSecret == "" {
		return password, nil
	}
	return s.Vault().Get(d.PasswordSecret)
}

// Mask hides the secrets in the vault and in this process's environment, and the database's password.
func (s *Secrets) Mask(text string) string {
	s.mu.Lock()
	if changed := s.Vault().Changed(); !changed.Equal(s.changed) {
		s.changed = changed
		s.add(s.Vault().Values())
	}
	if s.masker == nil {
		s.masker = safetext.Masker(os.Environ(), slices.Clone(s.values)...)
	}
	masker := s.masker
	s.mu.Unlock()
	return masker.Replace(text)
}

// Conceal has Mask hide these values too.
func (s *Secrets) Conceal(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(values)
}

// add treats each line of a value as a separate secret, since logs are masked a line at a time.
func (s *Secrets) add(values []string) {
	for line := range strings.Lines(strings.Join(values, "\n")) {
		line = strings.TrimSpace(line)
		if len(line) >= shortestMasked && !slices.Contains(s.values, line) {
			s.values, s.masker = append(s.values, line), nil
		}
	}
}

// New returns a yard's Secrets without reading any of them yet.
func New(s *settings.Live, state *statedir.Folder) *Secrets {
	return &Secrets{settings: s, state: state}
}
