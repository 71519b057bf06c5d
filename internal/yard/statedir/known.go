package statedir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"railyard/internal/sys/atomicfile"
)

// The files that lead from a state folder back to its checkout.
const (
	ownerFile  = "checkout"    // holds the path of the checkout's file with the yard's id
	configFile = "config-path" // holds the path of the config that the yard was last opened with
)

// All lists the folders of this machine's yards, by id.
func All() ([]*Folder, error) {
	home, err := stateHome()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(home)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []*Folder
	for _, entry := range entries {
		if f := at(filepath.Join(home, entry.Name())); f.owner() != "" {
			all = append(all, f)
		}
	}
	return all, err
}

// AroundWorkspace returns the folder of the yard that has dir in one of its workspaces, or nil. A repository that is
// nested in a workspace is no part of it.
func AroundWorkspace(dir string) *Folder {
	workspaces := filepath.Dir(filepath.Dir(GitFolder(dir)))
	if f := at(filepath.Dir(workspaces)); filepath.Base(workspaces) == "workspaces" && f.owner() != "" {
		return f
	}
	return nil
}

// owner is the path of the file that gives a checkout this yard's id, or "" if the folder is no yard's.
func (f *Folder) owner() string {
	path := f.read(ownerFile)
	if name := filepath.Base(path); name != idFile && name != "."+idFile {
		return ""
	}
	return path
}

func (f *Folder) read(name string) string {
	content, _ := os.ReadFile(f.Path(name))
	return string(content)
}

// NoteConfig remembers where the yard's config is, for commands that start from the state folder.
func (f *Folder) NoteConfig(path string) {
	if f.read(configFile) != path {
		// A full disk must not fail the command, and ConfigPath has another answer.
		_ = atomicfile.Write(f.Path(configFile), []byte(path), atomicfile.Options{})
	}
}

// ConfigPath names the yard's config as `--config` does: by its file or, if that is not known, by the checkout.
func (f *Folder) ConfigPath() string {
	if path := f.read(configFile); exists(path) {
		return path
	}
	return f.Checkout()
}

// Checkout is the folder that the yard belongs to. It may be gone.
func (f *Folder) Checkout() string {
	dir := filepath.Dir(f.owner())
	if filepath.Base(dir) == ".git" {
		return filepath.Dir(dir)
	}
	if path := f.read(configFile); path != "" {
		return filepath.Dir(path) // a submodule keeps its git folder elsewhere
	}
	return dir
}

// Orphaned reports whether the checkout is gone, or has another yard now.
func (f *Folder) Orphaned() bool {
	id, _ := os.ReadFile(f.owner())
	return string(id) != f.ID+"\n" && string(id) != f.ID
}

// Busy reports whether a keeper, an engine, the yardmaster or a dashboard of the yard runs on this machine.
func (f *Folder) Busy() bool { return f.Wake.Anyone() || len(f.Dashboards()) > 0 }
