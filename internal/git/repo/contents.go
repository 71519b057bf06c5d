package repo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// The most that is read of one file, and of all the files of a change. The rest are known only by their size.
const mostReadOfFile, mostReadOfChange = 4 << 20, 128 << 20

// Content is a file in one commit. Its zero value means that the file is not there.
type Content struct {
	Path string
	Size int64
	Text string // "" if it was too large to read
}

// FileChange is one file before and after a change.
type FileChange struct{ Before, After Content }

// Contents is a change with the text of its files.
type Contents struct {
	Files []FileChange
	// Neighbours lists everything in the folders that lead to a new path, as those are after the change.
	Neighbours []string
}

// Contents reads what c changes since it parted from base. Both must be in the mirror.
func (r *Repo) Contents(ctx context.Context, base, c Commit) (all Contents, err error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return all, err
	}
	changes, err := g.diffSince(ctx, base, c, "-M")
	if err != nil || len(changes) == 0 {
		return all, err
	}
	err = g.readObjects(ctx, func(objects *objectReader) {
		listed := map[string]bool{}
		for _, e := range changes {
			f := FileChange{objects.file(e.from, e.before.hash()), objects.file(e.path, e.after.hash())}
			all.Files = append(all.Files, f)
			for at := f.After.Path; at != "" && at != f.Before.Path && at != "." && !listed[path.Dir(at)]; at = path.Dir(at) {
				listed[path.Dir(at)] = true
				all.Neighbours = append(all.Neighbours, objects.folder(c, path.Dir(at))...)
			}
		}
	})
	return all, err
}

// Unpublished reads what a push of c would add to the repo: every new version of a file in its history, each beside the
// base's version, and the commits themselves under the name of their hash.
func (r *Repo) Unpublished(ctx context.Context, base, c Commit) (files []FileChange, err error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := g.run(ctx, "rev-list", "--objects", "--filter=object:type=blob", "--filter-provided-objects", string(c), "--not", "--branches", "--")
	if err != nil {
		return nil, err
	}
	commits, err := g.run(ctx, "rev-list", string(c), "--not", "--branches", "--")
	if err != nil || commits == "" {
		return nil, err
	}
	err = g.readObjects(ctx, func(objects *objectReader) {
		for line := range strings.SplitSeq(strings.TrimPrefix(listed+"\n"+commits, "\n"), "\n") {
			hash, name, _ := strings.Cut(line, " ")
			f := FileChange{After: objects.file(cmp.Or(name, "commit "+Commit(hash).Short()), hash)}
			if name != "" {
				f.Before = objects.file(name, string(base)+":"+name)
			}
			files = append(files, f)
		}
	})
	return files, err
}

// objectReader asks one `git cat-file` for object after object. After an error it finds nothing more.
type objectReader struct {
	requests io.Writer
	answers  *bufio.Reader
	read     int64
	err      error
}

func (g git) readObjects(ctx context.Context, use func(*objectReader)) error {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, stdin.Close(), requests.Close())
	}
	defer answers.Close()
	g.stdin, g.stdout = stdin, stdout
	ended := make(chan error, 1)
	go func() {
		defer stdin.Close()
		defer stdout.Close()
		ended <- g.do(ctx, "cat-file", "--batch-command")
	}()
	objects := &objectReader{requests: requests, answers: bufio.NewReader(answers)}
	use(objects)
	requests.Close()
	return cmp.Or(<-ended, objects.err)
}

// ask returns an object's size, and whether the object is there.
func (o *objectReader) ask(verb, object string) (size int64, found bool) {
	if o.err != nil || strings.ContainsAny(object, "\r\n") {
		return 0, false
	}
	if _, o.err = fmt.Fprintf(o.requests, "%s %s\n", verb, object); o.err != nil {
		return 0, false
	}
	var header, hash, kind string
	header, o.err = o.answers.ReadString('\n')
	_, missing := fmt.Sscanf(header, "%s %s %d\n", &hash, &kind, &size)
	return size, missing == nil
}

func (o *objectReader) content(object string) []byte {
	size, found := o.ask("contents", object)
	if !found {
		return nil
	}
	data := make([]byte, size+1) // a newline follows
	_, o.err = io.ReadFull(o.answers, data)
	return data[:size]
}

func (o *objectReader) file(name, object string) Content {
	if strings.Trim(object, "0") == "" {
		return Content{}
	}
	size, found := o.ask("info", object)
	if !found && !isHash(object) { // a missing hash is a submodule's commit
		return Content{}
	}
	f := Content{Path: name, Size: size}
	if found && size <= mostReadOfFile && o.read+size <= mostReadOfChange {
		f.Text, o.read = string(o.content(object)), o.read+size
	}
	return f
}

// folder lists the paths in one folder of a commit.
func (o *objectReader) folder(c Commit, dir string) (paths []string) {
	// Each entry of a tree is a mode, a space, a name, a NUL and a hash in binary.
	for tree := o.content(string(c) + ":" + strings.TrimPrefix(path.Join("/", dir), "/")); len(tree) > 0; {
		entry, rest, _ := bytes.Cut(tree, []byte{0})
		_, name, _ := strings.Cut(string(entry), " ")
		paths, tree = append(paths, path.Join(dir, name)), rest[min(len(c)/2, len(rest)):]
	}
	return paths
}
