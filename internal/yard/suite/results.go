package suite

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"railyard/internal/rules/testreport"
)

// maxReportBytes is the most that is read of a run's JUnit files together, and of its output.
const maxReportBytes = 64 << 20

// resultFiles are the files that match a track's `results`, as they were at one moment.
type resultFiles struct {
	checkout, pattern string
	found             map[string]fs.FileInfo
}

// findResults lists regular files only, and follows no link: the tests decide what lies in the checkout.
func findResults(checkout, dir, pattern string) resultFiles {
	files := resultFiles{checkout: checkout, pattern: pattern, found: map[string]fs.FileInfo{}}
	if pattern == "" {
		return files
	}
	literal := strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`).Replace(dir)
	_ = doublestar.GlobWalk(os.DirFS(checkout), path.Join(literal, pattern), func(name string, entry fs.DirEntry) error {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files.found[name] = info
		}
		return nil
	}, doublestar.WithNoFollow())
	return files
}

// readWrittenSince reads the files that are new or changed. The others were committed, or left in a cache by an earlier run.
func (files resultFiles) readWrittenSince(before resultFiles) (testreport.Report, error) {
	var names []string
	var size int64
	for name, info := range files.found {
		if old := before.found[name]; old == nil || !old.ModTime().Equal(info.ModTime()) || old.Size() != info.Size() {
			names, size = append(names, name), size+info.Size()
		}
	}
	if len(names) == 0 {
		return testreport.Report{}, fmt.Errorf("the tests wrote no file that matches `results: %s`", files.pattern)
	}
	if size > maxReportBytes {
		return testreport.Report{}, fmt.Errorf("the files that match `results: %s` hold more than %d MB", files.pattern, maxReportBytes>>20)
	}
	slices.Sort(names)
	root, err := os.OpenRoot(files.checkout)
	if err != nil {
		return testreport.Report{}, err
	}
	defer root.Close()
	var all testreport.Report
	for _, name := range names {
		content, readErr := root.ReadFile(name)
		report, err := testreport.ReadJUnit(content)
		if readErr != nil || err != nil {
			return testreport.Report{}, fmt.Errorf("%s cannot be read: %w", name, cmp.Or(readErr, err))
		}
		all.Add(report)
	}
	return all, nil
}
