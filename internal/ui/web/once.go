package web

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// keyHeader names a change, so that a client whose answer was lost can send it again.
const keyHeader = "Idempotency-Key"

// receiptLife is how long a key is remembered.
const receiptLife = 24 * time.Hour

// receipts remembers the answers to changes by their keys. Each is a file, so that it outlasts the server.
type receipts struct {
	dir   string
	swept atomic.Int64 // the hour in which expired ones were last removed
}

// receipt is written once before its change, and once more with the answer.
type receipt struct {
	Request string          // a digest
	Answer  json.RawMessage `json:",omitempty"`
}

// once makes a change, unless it has been made under this key. A change that was refused may be tried again.
func (all *receipts) once(ctx context.Context, key string, request []byte, change func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	if err := os.MkdirAll(all.dir, 0o700); err != nil {
		return nil, err
	}
	all.sweep()
	path := filepath.Join(all.dir, digest([]byte(key)))
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	wanted := receipt{Request: digest(request)}
	if earlier, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return wanted.answerFrom(earlier)
	}
	if err := wanted.write(path); err != nil {
		return nil, err
	}
	// A change goes on when its client has left, so that the next try learns how it ended.
	answer, err := change(context.WithoutCancel(ctx))
	if err != nil {
		_ = os.Remove(path)
		return nil, err
	}
	wanted.Answer = answer
	_ = wanted.write(path) // the change is made all the same, and another try is told that it may have been
	return answer, nil
}

func (r receipt) write(path string) error {
	content, _ := json.Marshal(r)
	return os.WriteFile(path, content, 0o600)
}

// answerFrom repeats the answer in the receipt of an earlier try.
func (r receipt) answerFrom(stored []byte) (json.RawMessage, error) {
	var earlier receipt
	switch err := json.Unmarshal(stored, &earlier); {
	case err != nil || earlier.Answer == nil:
		return nil, errors.New("the server ended during an earlier try, which may have been carried out; look before you send this again")
	case earlier.Request != r.Request:
		return nil, errors.New("an earlier try with other content was carried out, and this one was not; look before you send it again")
	}
	return earlier.Answer, nil
}

func (all *receipts) sweep() {
	hour := time.Now().Unix() / 3600
	if all.swept.Swap(hour) == hour {
		return
	}
	entries, _ := os.ReadDir(all.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > receiptLife {
			_ = os.Remove(filepath.Join(all.dir, entry.Name()))
		}
	}
}

// digest names some content briefly.
func digest(content []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(content)) }
