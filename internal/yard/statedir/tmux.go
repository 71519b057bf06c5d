package statedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// TmuxSession is the name of the session that `ry start` makes.
const TmuxSession = "railyard"

// longestSocket is what macOS allows for the path of a socket, less room for tmux's ".lock".
const longestSocket = 98

// TmuxSocket is the socket of the yard's own tmux server: in the state folder, if that path is short enough.
func (f *Folder) TmuxSocket() string {
	if path := f.Path("tmux.sock"); len(path) <= longestSocket {
		return path
	}
	return filepath.Join("/tmp", fmt.Sprintf("railyard-%d-%s", os.Getuid(), f.Machine()), "tmux.sock")
}
