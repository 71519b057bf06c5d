package repo

import (
	"cmp"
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
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data))
}

// readRef reads a ref that is not symbolic, without starting git. It returns ""
// if there is none. Loose comes before packed, which is safe while refs are packed.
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
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// replaceFile writes a file so that no reader sees a part of it. The temporary
// name ends in .lock, which git skips among refs and clearLocks sweeps up.
func replaceFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new-*.lock")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// copyIndex keeps the modification time, by which git tells the entries whose
// files may have changed within the same clock tick.
func copyIndex(from, to string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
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
