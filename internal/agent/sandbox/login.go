package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"railyard/internal/agent"
	"railyard/internal/sys/atomicfile"
)

// maxLogin bounds what is read of a file that agents can write.
const maxLogin = 1 << 20

// shareLogin lets all sandboxed runs of a user take turns to renew a login. The program's locks are folders that it makes
// beside the login. The user's own folder cannot be writable, since a new file of settings there would run outside the
// sandbox. So the program is sent to a folder that holds only the locks, and in which the real login is mounted.
func (b *Box) shareLogin(a agent.Home, home string) {
	login := filepath.Join(a.LoginPath(home), a.Logins[0])
	shared := Real(filepath.Join(a.LoginPath(home), "railyard-locks"))
	if _, err := os.Stat(login); err != nil {
		return
	}
	b.Replace(shared, shared)
	b.extra = append(b.extra, "--bind", login, filepath.Join(shared, a.Logins[0]), "--setenv", a.LoginVariable, shared)
}

// LoginCopy stands in for the login of a program that renews it by renaming a new file over it. That fails on a mounted
// file, after the refresh token has been spent, and so would log the user out. All the user's sandboxed runs share the copy.
type LoginCopy struct {
	own    string // the user's login
	folder string // beside it; sandboxes see only the folder of the copy, within this one
}

// CopyOf returns the stand-in for a program's login, if the program needs one.
func CopyOf(a agent.Home, home string) (c LoginCopy, needed bool) {
	if !a.ReplacesLogin {
		return c, false
	}
	folder := Real(a.Path(home))
	return LoginCopy{own: filepath.Join(folder, a.Logins[0]), folder: filepath.Join(folder, "railyard")}, true
}

func (c LoginCopy) path() string { return filepath.Join(c.folder, "login", filepath.Base(c.own)) }

// showCopy puts a link to the copy in the login's place. The program follows it, and so renames within a folder that lasts.
func (b *Box) showCopy(c LoginCopy) {
	if _, err := os.Stat(c.path()); err != nil {
		return
	}
	b.Write(filepath.Dir(c.path()))
	b.links = append(b.links, link{path: c.own, target: c.path()})
}

// Sync carries a change of either the user's login or the copy over to the other. If both have changed, the user's wins.
func (c LoginCopy) Sync() error {
	if err := c.sync(); err != nil {
		return fmt.Errorf("share the login %s with the sandbox: %w", c.own, err)
	}
	return nil
}

func (c LoginCopy) sync() error {
	if _, err := os.Stat(c.own); errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(c.path()) // the user has logged out, or uses an API key
	}
	if err := os.MkdirAll(filepath.Dir(c.path()), 0o700); err != nil {
		return err
	}
	turn := flock.New(filepath.Join(c.folder, "lock"))
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close()
	own, err := os.ReadFile(c.own)
	if err != nil {
		return err
	}
	// The digest of what both files last held tells which of them has changed, also after a crash.
	record := filepath.Join(c.folder, "synced")
	last, _ := os.ReadFile(record)
	copied := readUntrusted(c.path())
	to, content := c.path(), own
	switch ownChanged := !bytes.Equal(digest(own), last); {
	case !ownChanged && bytes.Equal(copied, own):
		return nil
	case !ownChanged && json.Valid(copied):
		to, content = Real(c.own), copied
	case copied == nil:
		_ = os.RemoveAll(to) // the write reports what stays in its way
	}
	if err := atomicfile.Write(to, content, atomicfile.Options{Sync: true}); err != nil {
		return err
	}
	return atomicfile.Write(record, digest(content), atomicfile.Options{Sync: true})
}

func digest(content []byte) []byte { return fmt.Appendf(nil, "%x\n", sha256.Sum256(content)) }

// readUntrusted returns nil for anything but a plain file. An agent may have left a link to a secret, or a named pipe.
func readUntrusted(path string) []byte {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxLogin)) // a part of a login is not valid JSON
	return content
}
