package agent

import (
	"bytes"
	"strings"
	"sync"
)

// notACommand keeps a CLI from taking a leading slash for a command of its own.
func notACommand(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "/") {
		return "Message: " + text
	}
	return text
}

// input is an agent's stdin. Sending never blocks, even if the agent is frozen
// or never reads.
type input struct {
	changed *sync.Cond
	unread  bytes.Buffer
	closed  bool
}

func newInput() *input { return &input{changed: sync.NewCond(&sync.Mutex{})} }

// fixedInput holds text and nothing more.
func fixedInput(text string) *input {
	in := newInput()
	in.send([]byte(text))
	in.close()
	return in
}

// send reports false once the input is closed.
func (in *input) send(data []byte) bool {
	in.changed.L.Lock()
	defer in.changed.L.Unlock()
	if !in.closed {
		in.unread.Write(data)
		in.changed.Broadcast()
	}
	return !in.closed
}

// close ends the input after what has been sent.
func (in *input) close() {
	in.changed.L.Lock()
	defer in.changed.L.Unlock()
	in.closed = true
	in.changed.Broadcast()
}

func (in *input) Read(p []byte) (int, error) {
	in.changed.L.Lock()
	defer in.changed.L.Unlock()
	for in.unread.Len() == 0 && !in.closed {
		in.changed.Wait()
	}
	return in.unread.Read(p)
}
