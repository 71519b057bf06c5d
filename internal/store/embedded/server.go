// Package embedded starts, finds and stops a yard's own Dolt server, ry-dolt.
// It does not link Dolt. It also defines the server's folder, which is all that
// the two sides share:
//
//	data/        one folder per database
//	password     the password of the server's one account
//	server.lock  locked for the server's life; touched by clients to keep it awake
//	server.json  its pid, phase and address; true only while that file is locked
//	start.lock   locked by whoever is starting it
//	server.log   its log
//	stderr.log   why it failed to start, or crashed
package embedded

import (
	"os"
	"path/filepath"
)

// Variables that ry-dolt reads.
const (
	// EnvPassword gives the password to store at the first start.
	EnvPassword = "RY_DOLT_PASSWORD"
	// EnvIdle is how long an unused server stays up, such as "90s"; "0" is for ever.
	EnvIdle = "RY_DOLT_IDLE"
)

// Exit codes of ry-dolt that Ensure acts on.
const (
	// ExitHeld means that another server holds the folder.
	ExitHeld = 10
	// ExitDamaged means that a database cannot be read.
	ExitDamaged = 11
	// ExitPortTaken means that the address could not be bound.
	ExitPortTaken = 12
)

// What a Server's empty fields mean.
const (
	DefaultHost = "127.0.0.1"
	DefaultUser = "root"
)

// Server describes an embedded server, running or not. Only Dir is required;
// the other fields apply when the server is started.
type Server struct {
	Dir      string
	Host     string // a loopback address
	Port     int    // 0 takes a free port
	User     string
	Password string // stored at the first start; generated if empty
}

// Info says how to reach a running server.
type Info struct {
	PID      int    `json:"pid"`
	Host     string `json:"host"`
	Port     int    `json:"port"`
	User     string `json:"user"`
	Password string `json:"-"`
}

// Running reports whether the server accepts connections, and where. It never
// waits, and disturbs neither a starting server nor an idle one.
func (s Server) Running() (Info, bool) {
	st := s.status()
	if st.Phase != Serving {
		return Info{}, false
	}
	st.Password = s.StoredPassword()
	return st.Info, true
}

// DataDir is the folder that holds one folder per database.
func (s Server) DataDir() string { return s.path("data") }

// LogFile is the server's log.
func (s Server) LogFile() string { return s.path("server.log") }

func (s Server) lockFile() string     { return s.path("server.lock") }
func (s Server) statusFile() string   { return s.path("server.json") }
func (s Server) passwordFile() string { return s.path("password") }
func (s Server) stderrFile() string   { return s.path("stderr.log") }

func (s Server) path(name string) string { return filepath.Join(s.Dir, name) }

// Alive reports whether a server holds the folder, in whichever phase.
func (s Server) Alive() bool { return s.status().Phase != "" }

// SetAside moves the databases of a server that is not running to another folder.
func (s Server) SetAside(to string) error {
	hold, err := s.Hold()
	if err != nil {
		return err
	}
	defer hold.Release()
	return os.Rename(s.DataDir(), to)
}
