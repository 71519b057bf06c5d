package repo

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

// readText returns a small file's trimmed content, or "" if it has none to give.
func readText(path ...string) string {
	f, _, err := openRegular(filepath.Join(path...))
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(f)
	return strings.TrimSpace(string(data))
}

// readRef reads a ref that is not symbolic, without starting git. It returns "" if there is none. It reads the loose ref
// before packed-refs, an order that is safe while git is packing refs.
func readRef(gitDir, ref string) Commit {
	if hash := readText(gitDir, ref); hash != "" {
		return Commit(hash)
	}
	before, _, found := strings.Cut(readText(gitDir, "packed-refs")+"\n", " "+ref+"\n")
	if !found {
		return ""
	}
	return Commit(before[strings.LastIndex(before, "\n")+1:])
}

// writeFiles writes files, named relative to dir, making folders as needed.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		folder, err := openFolder(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if err := errors.Join(folder.WriteFile(filepath.Base(name), []byte(content), 0o644), folder.Close()); err != nil {
			return err
		}
	}
	return nil
}

// copyIndex keeps the modification time, by which git tells the entries whose
// files may have changed within the same clock tick.
func copyIndex(from, to string) error {
	src, info, err := openRegular(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// tempDir makes a new folder in parent, and parent too.
func tempDir(parent, prefix string) (string, error) {
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, prefix)
}

// removeTree also removes read-only folders, such as Go's module cache.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what still resists
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// ignorePattern matches exactly one path, from the top of the work tree.
func ignorePattern(path string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(path)
}

// readJSON reads one of the yard's own notes. A note that is absent or torn reads as empty.
func readJSON[T any](path string) (note T) {
	if json.Unmarshal([]byte(readText(path)), &note) != nil {
		return *new(T)
	}
	return note
}

func writeJSON[T any](path string, note T) error {
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return replaceFile(path, string(data))
}

// RemoveTree deletes a folder with all that is in it, even where a tool has made that read-only.
func RemoveTree(dir string) error { return removeTree(dir) }
