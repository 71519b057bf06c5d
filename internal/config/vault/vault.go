// Package vault keeps a yard's secrets, each in a file of its own encrypted with age.
//
// The key is the user's and lives apart from the yard's state, so a copy of the
// state folder gives nothing away. `age -d -i KEY FILE` opens any of the files.
package vault

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"railyard/internal/sys/atomicfile"

	"filippo.io/age"
)

const suffix = ".age"

// ErrNoSecret is matched by the error for a name that the vault lacks.
var ErrNoSecret = errors.New("the vault has no secret")

// Vault is a folder of secrets, and the file with the key to them. Neither need exist yet.
type Vault struct {
	Dir, KeyFile string
}

// Entry is what can be known of a secret without the key.
type Entry struct {
	Name      string    `json:"name"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Set stores a value, in place of any earlier one. The first use makes the key.
func (v Vault) Set(name, value string) (Entry, error) {
	path, err := v.file(name)
	if err != nil {
		return Entry{}, err
	}
	key, err := v.ensureKey()
	if err != nil {
		return Entry{}, err
	}
	sealed, err := seal(value, key.Recipient())
	if err == nil {
		err = writePrivate(path, sealed, atomicfile.Options{})
	}
	if err != nil {
		return Entry{}, fmt.Errorf("store the secret %s: %w", name, err)
	}
	return Entry{Name: strings.ToLower(name), UpdatedAt: time.Now()}, nil
}

// Get returns a secret's value.
func (v Vault) Get(name string) (string, error) {
	path, err := v.file(name)
	if err != nil {
		return "", err
	}
	sealed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w %q; store it with `ry secret set %[2]s`", ErrNoSecret, name)
	}
	var value string
	if err == nil {
		value, err = v.unseal(sealed)
	}
	if err != nil {
		return "", fmt.Errorf("open the secret %s with the key in %s: %w; put that key back, or store the value again with `ry secret set %[1]s`", name, v.KeyFile, err)
	}
	return value, nil
}

// Remove deletes a secret.
func (v Vault) Remove(name string) error {
	path, err := v.file(name)
	if err != nil {
		return err
	}
	err = os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w %q; `ry secret list` names those that it has", ErrNoSecret, name)
	}
	return err
}

// List names the secrets, in order.
func (v Vault) List() ([]Entry, error) {
	files, err := os.ReadDir(v.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the secrets: %w", err)
	}
	var entries []Entry
	for _, file := range files {
		name, isSecret := strings.CutSuffix(file.Name(), suffix)
		if info, err := file.Info(); isSecret && err == nil {
			entries = append(entries, Entry{Name: name, UpdatedAt: info.ModTime()})
		}
	}
	return entries, nil
}

// Values returns every value that can be opened, for masking.
func (v Vault) Values() (values []string) {
	entries, _ := v.List() // what cannot be read was given to nobody
	for _, e := range entries {
		if value, err := v.Get(e.Name); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// Changed is when a secret was last set or removed, or zero if none ever was.
func (v Vault) Changed() time.Time {
	info, err := os.Stat(v.Dir)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// file folds the name's case, as the file systems of macOS would anyway.
func (v Vault) file(name string) (string, error) {
	return filepath.Join(v.Dir, strings.ToLower(name)+suffix), CheckName(name)
}

func seal(value string, to age.Recipient) ([]byte, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, to)
	if err == nil {
		_, err = io.WriteString(w, value)
		err = errors.Join(err, w.Close())
	}
	return sealed.Bytes(), err
}

func (v Vault) unseal(sealed []byte) (string, error) {
	key, err := v.key()
	if err != nil {
		return "", err
	}
	r, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err != nil {
		return "", err
	}
	value, err := io.ReadAll(r)
	return string(value), err
}

// writePrivate writes a file that only its owner can read, in a folder of the same kind.
func writePrivate(path string, content []byte, o atomicfile.Options) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	o.Sync = true
	return atomicfile.Write(path, content, o)
}
