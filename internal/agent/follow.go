package agent

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const (
	spoolPoll   = 50 * time.Millisecond
	journalPoll = 500 * time.Millisecond
)

// follow reads the files that a program writes while it runs. It returns what to
// give the program as stdout, and a function that reads their rest and stops.
func (r *Run) follow(how invocation, stdout io.Writer) (output io.Writer, stop func(), err error) {
	var readers sync.WaitGroup
	quit := make(chan struct{})
	output = stdout
	if how.spooled {
		spool, err := os.CreateTemp("", "ry-output-")
		if err != nil {
			return nil, nil, fmt.Errorf("make a file for the agent's output: %w", err)
		}
		_ = os.Remove(spool.Name()) // its space is freed however this process ends
		output = spool
		readers.Go(func() {
			defer spool.Close()
			var offset int64
			repeat(spoolPoll, quit, func() { offset += copyFrom(stdout, spool, offset) })
		})
	}
	if how.catchUp != nil {
		readers.Go(func() { repeat(journalPoll, quit, func() { r.update(func(*progress) { how.catchUp() }) }) })
	}
	return output, func() { close(quit); readers.Wait() }, nil
}

// repeat calls read at every interval, and once more when quit closes.
func repeat(interval time.Duration, quit <-chan struct{}, read func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for last := false; !last; read() {
		select {
		case <-ticker.C:
		case <-quit:
			last = true
		}
	}
}

// copyFrom leaves the file's own position alone, which its writer may share.
func copyFrom(w io.Writer, file *os.File, offset int64) int64 {
	n, _ := io.Copy(w, io.NewSectionReader(file, offset, math.MaxInt64-offset))
	return n
}

// journal is the file in which a CLI keeps a session. Codex and Gemini CLI report tokens only when they end
// successfully, but record each request's tokens here at once. The format is private to them, so a run must work even if
// the file is not found.
type journal struct {
	dir    string
	lines  lineWriter
	path   string
	offset int64
}

func newJournal(dir string, note func(line)) *journal {
	return &journal{dir: dir, lines: lineWriter{onWrite: func() {}, onLine: func(text string) { note(line{text: text}) }}}
}

// read passes on the new lines of the file that pattern matches, and reports whether it has grown.
func (j *journal) read(pattern string) bool {
	if j.path == "" {
		found, _ := fs.Glob(os.DirFS(j.dir), pattern)
		if len(found) == 0 {
			return false
		}
		j.path = filepath.Join(j.dir, found[len(found)-1])
	}
	file, err := os.OpenFile(j.path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // the agent could put a named pipe there
	if err != nil {
		return false
	}
	defer file.Close()
	n := copyFrom(&j.lines, file, j.offset)
	j.offset += n
	return n > 0
}
