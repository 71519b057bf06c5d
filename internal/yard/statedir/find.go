package statedir

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"railyard/internal/sys/atomicfile"
)

const idFile = "railyard-id"

// find finds or makes the folder of the yard whose config is in configDir.
func find(configDir string) (dir string, err error) {
	home, err := stateHome()
	if err != nil {
		return "", err
	}
	idPath := filepath.Join(configDir, "."+idFile)
	if git := GitFolder(configDir); git != "" {
		idPath = filepath.Join(git, idFile)
	}
	id, err := readOrCreate(idPath, newID())
	// A config that is mounted read-only, as in a container, is known by its place.
	if (errors.Is(err, syscall.EROFS) || errors.Is(err, os.ErrPermission)) && !exists(idPath) {
		id, err = fmt.Sprintf("%.5x", sha256.Sum256([]byte(idPath))), nil
	}
	if err != nil {
		return "", fmt.Errorf("keep the yard's id: %w", err)
	}
	if id == "" || strings.ContainsAny(id, "/.\\ \n") {
		return "", fmt.Errorf("%s does not hold a yard's id; put back the name of this yard's folder in %s, or remove the file to start a new yard", idPath, home)
	}
	dir = filepath.Join(home, id)
	owner := filepath.Join(dir, ownerFile)
	recorded, _ := os.ReadFile(owner)
	switch {
	case string(recorded) == idPath:
		return dir, nil
	case isCopy(string(recorded), idPath, id):
		if err := os.Remove(idPath); err != nil {
			return "", fmt.Errorf("give this copied checkout a yard of its own: %w", err)
		}
		return find(configDir)
	}
	if err := os.MkdirAll(filepath.Join(dir, "logs"), 0o700); err != nil {
		return "", fmt.Errorf("make the yard's state folder (set RY_HOME to put it elsewhere): %w", err)
	}
	return dir, atomicfile.Write(owner, []byte(idPath), atomicfile.Options{})
}

// isCopy tells a checkout made with cp, whose original still has the id, from one that was moved.
func isCopy(originalPath, path, id string) bool {
	original, err := os.Stat(originalPath)
	mine, _ := os.Stat(path)
	theirs, _ := os.ReadFile(originalPath)
	return err == nil && !os.SameFile(original, mine) && strings.TrimSpace(string(theirs)) == id
}

func stateHome() (string, error) {
	if home := os.Getenv("RY_HOME"); home != "" {
		return filepath.Abs(home)
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find a place for the yard's state; set RY_HOME: %w", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "railyard"), nil
}

// GitFolder finds the git folder that all worktrees of dir's checkout share, or "".
// It reads files, since starting git would add a fifth to a command's time.
func GitFolder(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if pointer, err := os.ReadFile(git); err == nil {
			git = relativeTo(dir, strings.TrimPrefix(string(pointer), "gitdir:"))
			common, _ := os.ReadFile(filepath.Join(git, "commondir"))
			git = relativeTo(git, string(common))
		}
		if _, err := os.Stat(filepath.Join(git, "HEAD")); err == nil {
			return git
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func relativeTo(dir, path string) string {
	path = strings.TrimSpace(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// readOrCreate returns a file's content, which is fresh if this call is the one that created it.
func readOrCreate(path, fresh string) (string, error) {
	content, err := os.ReadFile(path)
	if !errors.Is(err, os.ErrNotExist) {
		return strings.TrimSpace(string(content)), err
	}
	if err := atomicfile.Write(path, []byte(fresh+"\n"), atomicfile.Options{Keep: true}); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return readOrCreate(path, fresh)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
