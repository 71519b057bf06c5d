// Package agentrpc carries an agent's `ry` calls to the process that runs it.
//
// Agent sandboxes refuse sockets, so a call is a request file and a reply file
// in a folder of the run's. Each is written under another name and renamed.
package agentrpc

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"railyard/internal/sys/atomicfile"
	"railyard/internal/sys/wake"
)

// EnvDir names the variable that holds a run's folder. Where it is set, `ry` is inside a run.
const EnvDir = "RY_LINK"

const (
	requestSuffix = ".request"
	replySuffix   = ".reply"
	bell          = "bell"
	// Patience is how long a call waits for its reply. It is long enough for the database to restart.
	Patience = 2 * time.Minute
	// fallbackPoll is the polling interval for callers whose sandbox does not let them send a wake-up signal.
	fallbackPoll = 200 * time.Millisecond
	// maxFile is several times the largest import, and bounds what a stray file costs the engine.
	maxFile = 512 << 20
)

// ErrEnded means that the run is over, so there is nobody to ask.
var ErrEnded = errors.New("this run has ended, so `ry` can do nothing more for it")

// Request is one call.
type Request struct {
	Op   string          `json:"op"`
	Args json.RawMessage `json:"args"`
}

// Reply answers a request.
type Reply struct {
	Result  json.RawMessage `json:"result,omitempty"`
	Error   string          `json:"error,omitempty"`
	Invalid bool            `json:"invalid,omitempty"` // the error is bad usage
}

// Call sends a request to the run with this folder, and waits for the reply.
func Call(ctx context.Context, dir string, request Request) (reply Reply, err error) {
	name := filepath.Join(dir, rand.Text())
	if err := put(name+requestSuffix, request); errors.Is(err, os.ErrNotExist) {
		return reply, ErrEnded
	} else if err != nil {
		return reply, fmt.Errorf("reach this run's engine: %w", err)
	}
	defer os.Remove(name + requestSuffix)
	wake.Send(filepath.Join(dir, bell))
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for started := time.Now(); ctx.Err() == nil; time.Sleep(min(time.Millisecond+time.Since(started)/6, fallbackPoll)) {
		if err := take(name+replySuffix, &reply); !errors.Is(err, os.ErrNotExist) {
			return reply, err
		}
		if _, err := os.Stat(dir); err != nil {
			return reply, ErrEnded
		}
	}
	return reply, fmt.Errorf("this run's engine did not answer; try again: %w", ctx.Err())
}

// Serve answers requests in a new folder, one at a time, until stop is called.
// stop waits for the request under way, and removes the folder.
func Serve(dir string, answer func(Request) Reply) (stop func(), err error) {
	rung, err := wake.Listen(filepath.Join(dir, bell))
	if err != nil {
		return nil, err
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-quit:
				return
			case <-rung.C:
			case <-time.After(fallbackPoll):
			}
			answerAll(dir, answer)
		}
	}()
	return func() {
		close(quit)
		<-done
		rung.Close()
		_ = os.RemoveAll(dir)
	}, nil
}

func answerAll(dir string, answer func(Request) Reply) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		name, ok := strings.CutSuffix(filepath.Join(dir, file.Name()), requestSuffix)
		if !ok || !file.Type().IsRegular() {
			continue
		}
		var request Request
		var reply Reply
		if err := take(name+requestSuffix, &request); err != nil {
			reply.Error = "unreadable request: " + err.Error()
		} else {
			reply = answer(request)
		}
		// A caller that gets no reply times out and says so.
		_ = put(name+replySuffix, reply)
	}
}

func put(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data, atomicfile.Options{})
}

func take(path string, v any) error {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	// Reading only as many bytes as the file's size reads nothing from a named pipe, which would never end.
	info, err := f.Stat()
	if err == nil {
		err = json.NewDecoder(io.LimitReader(f, min(info.Size(), maxFile))).Decode(v)
	}
	return errors.Join(err, os.Remove(path))
}
