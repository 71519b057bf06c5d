package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"railyard/internal/sys/atomicfile"

	"filippo.io/age"
)

// EnvKeyFile names the variable that puts the key somewhere else.
const EnvKeyFile = "RY_VAULT_KEY_FILE"

// KeyFile is where this user's key is kept, or "" for a user without a home.
func KeyFile() string {
	if path := os.Getenv(EnvKeyFile); path != "" {
		path, _ = filepath.Abs(path)
		return path
	}
	settings := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(settings) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		settings = filepath.Join(home, ".config")
	}
	return filepath.Join(settings, "railyard", "vault.key")
}

// key reads a file as age-keygen writes it.
func (v Vault) key() (*age.X25519Identity, error) {
	f, err := os.Open(v.KeyFile)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The parser's error is left out, since it may quote the key.
	identities, _ := age.ParseIdentities(f)
	for _, identity := range identities {
		if key, ok := identity.(*age.X25519Identity); ok {
			return key, nil
		}
	}
	return nil, errors.New("the file holds no key of the form AGE-SECRET-KEY-1…")
}

// ensureKey never replaces a key: of two first uses at once, one makes it and both use it.
func (v Vault) ensureKey() (*age.X25519Identity, error) {
	if v.KeyFile == "" {
		return nil, fmt.Errorf("the vault's key has no place; set HOME or %s", EnvKeyFile)
	}
	key, err := v.key()
	if errors.Is(err, fs.ErrNotExist) {
		key, err = age.GenerateX25519Identity()
		if err == nil {
			err = writePrivate(v.KeyFile, []byte(key.String()+"\n"), atomicfile.Options{Keep: true})
		}
		if errors.Is(err, fs.ErrExist) {
			key, err = v.key()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("use the vault's key in %s: %w; mend that, or name another file with %s", v.KeyFile, err, EnvKeyFile)
	}
	return key, nil
}
