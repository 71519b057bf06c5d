// Package statedir is a yard's folder on one machine, and what can be told from it without the database.
package statedir

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"railyard/internal/rules/alert"
	"railyard/internal/store"
	"railyard/internal/sys/proc"
	"railyard/internal/sys/wake"
)

// Folder holds everything of a yard's that is outside the repository.
type Folder struct {
	ID   string // the yard's
	Dir  string
	Wake wake.Board
	// Machine returns an id that tells this machine's processes from those of others that serve the same yard.
	Machine func() string
}

// Open finds or makes the folder of the yard whose config is in configDir.
func Open(configDir string) (*Folder, error) {
	dir, err := find(configDir)
	if err != nil {
		return nil, err
	}
	return at(dir), nil
}

func at(dir string) *Folder {
	f := &Folder{ID: filepath.Base(dir), Dir: dir, Wake: wake.Board(filepath.Join(dir, "wake"))}
	f.Machine = sync.OnceValue(f.machineID)
	return f
}

func (f *Folder) machineID() string {
	host, _ := os.Hostname()
	id, _ := readOrCreate(f.Path("machine"), newID())
	return cmp.Or(id, host)
}

// Path names a file in the state folder.
func (f *Folder) Path(parts ...string) string {
	return filepath.Join(append([]string{f.Dir}, parts...)...)
}

// Self says where this process runs.
func (f *Folder) Self() store.Process {
	self := proc.Self()
	host, _ := os.Hostname()
	return store.Process{PID: self.PID, PIDStart: self.Start, Host: host, Machine: f.Machine()}
}

// Local identifies a process, if it is one of this machine's.
func (f *Folder) Local(p store.Process) (proc.Identity, bool) {
	return proc.Identity{PID: p.PID, Start: p.PIDStart}, p.PID != 0 && p.Machine == f.Machine()
}

// Gone reports whether a process is known to have ended. For a process on another machine, only the heartbeat can tell.
func (f *Folder) Gone(p store.Process) bool {
	id, local := f.Local(p)
	return p.PID == 0 || local && !id.Alive()
}

// Elsewhere reports whether a machine's id is known, and not this machine's.
func (f *Folder) Elsewhere(machine string) bool { return machine != "" && machine != f.Machine() }

// WorkspacesScope is the scope of the alert about this machine's workspaces.
func (f *Folder) WorkspacesScope() alert.Scope { return alert.Scope("workspaces/" + f.Machine()) }

// Kept reports whether a keeper, of `ry start` or `ry work`, runs on this machine.
func (f *Folder) Kept() bool { return wake.Send(f.Wake.Keeper()) }

// LogFile is where a process of the yard keeps its own log.
func (f *Folder) LogFile(name string) string { return f.Path("logs", name+".log") }

// AutoBackups lists the folders of the automatic backups, oldest first.
func (f *Folder) AutoBackups() (dirs []string) {
	names, _ := fs.Glob(os.DirFS(f.Path("backups")), AutoBackupPrefix+"*") // the pattern is valid
	for _, name := range names {
		dirs = append(dirs, f.Path("backups", name))
	}
	return dirs
}

// AutoBackupPrefix starts the name of each automatic backup.
const AutoBackupPrefix = "auto-"
