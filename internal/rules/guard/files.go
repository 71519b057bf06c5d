package guard

import (
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"railyard/internal/rules/bead"
)

var (
	// toolFolder matches a path up to the end of a folder that a package manager or another tool fills.
	toolFolder = lazy(`^(?:.*?/)??(?:node_modules|bower_components|\.pnpm-store|__pycache__|\.?venv|site-packages|\.tox|\.nox|` +
		`\.(?:pytest|mypy|ruff)_cache|[^/]+\.egg-info|\.gradle|\.terraform|\.nyc_output|\.next|target/(?:debug|release|classes))/`)
	// vendorIndex is written when a project starts to keep its dependencies in vendor/. One that does so already may add to them.
	vendorIndex = lazy(`(^|/)vendor/(modules\.txt|autoload\.php)$`)
	vendored    = lazy(`(^|/)(vendor|third_party)/`)
	leftover    = lazy(`\.(orig|rej|bak|swp|swo|pyc|tmp|log)$`, `~$`, `^(\.DS_Store|Thumbs\.db|nohup\.out|\.coverage|coverage\.out|core\.\d+)$`)
	fixtures    = lazy(`(^|/)(testdata|(__)?fixtures?(__)?|test/resources)/`)
	notWindows  = lazy(`[<>:"|?*\\\x00-\x1f]`, `[. ]$`, `(?i:^(con|prn|aux|nul|com[1-9]|lpt[1-9]|git~1) *(\.|$))`)
)

// isBorrowed reports whether a path holds other people's code, whose tests are not the project's.
func isBorrowed(file string) bool { return toolFolder.in(file) || vendored.in(file) }

func (f File) hasNewPath() bool { return f.After.Path != "" && f.After.Path != f.Before.Path }

// hasNewName is false for a file that has only moved to another folder.
func (f File) hasNewName() bool {
	return f.hasNewPath() && path.Base(f.After.Path) != path.Base(f.Before.Path)
}

// junk finds new files that tools leave behind. A whole folder of them is one finding.
func junk(files []File) (found bead.Findings) {
	reported := map[string]bool{}
	for _, f := range files {
		if !f.hasNewName() || fixtures.in(f.After.Path) {
			continue
		}
		folder := toolFolder().FindString(f.After.Path)
		if vendorIndex.in(f.After.Path) {
			folder = path.Dir(f.After.Path) + "/"
		}
		switch {
		case folder != "" && !reported[folder]:
			reported[folder] = true
			found = append(found, finding(bead.GuardFiles, folder, "it is a folder of dependencies or of a tool's output"))
		case folder == "" && leftover.in(path.Base(f.After.Path)):
			found = append(found, finding(bead.GuardFiles, f.After.Path, "it looks like a file that a tool left behind"))
		}
	}
	return found
}

// oversized finds the files that the change takes over the limit.
func oversized(files []File, limit int64) (found bead.Findings) {
	const mb = 1 << 20
	for _, f := range files {
		if limit > 0 && f.After.Size > limit && f.Before.Size <= limit {
			found = append(found, finding(bead.GuardFiles, f.After.Path, "it has %.1f MB, and merge.max_file_mb is %.4g", float64(f.After.Size)/mb, float64(limit)/mb))
		}
	}
	return found
}

// The longest name that macOS and Windows take, and the longest path that Windows takes unless it is told otherwise.
const longestName, longestPath = 255, 259

// unportable finds new paths that cannot be checked out on macOS or on Windows.
func unportable(c Change) (found bead.Findings) {
	spellings := map[string][]string{}
	for _, neighbour := range c.Neighbours {
		spellings[folded(neighbour)] = append(spellings[folded(neighbour)], neighbour)
	}
	reported := map[string]bool{}
	for _, f := range c.Files {
		if !f.hasNewPath() || toolFolder.in(f.After.Path) {
			continue
		}
		for at := f.After.Path; at != "."; at = path.Dir(at) {
			if why := whyUnportable(at, spellings[folded(at)]); why != "" && !reported[folded(at)] {
				reported[folded(at)] = true
				found = append(found, finding(bead.GuardFiles, at, "%s", why))
			}
		}
	}
	return found
}

func whyUnportable(at string, spellings []string) string {
	switch name := path.Base(at); {
	case !utf8.ValidString(name):
		return "macOS cannot check it out, because its name is not UTF-8"
	case notWindows.in(name):
		return "Windows does not allow this name"
	case utf8.RuneCountInString(name) > longestName || utf8.RuneCountInString(at) > longestPath:
		return "the path is too long for Windows"
	}
	for _, other := range spellings {
		if path.Base(other) != path.Base(at) {
			return "macOS or Windows cannot tell it from " + other
		}
	}
	return ""
}

// folded is the same for two paths that differ only in letter case, or in how their accents are encoded.
func folded(file string) string { return strings.ToLower(norm.NFC.String(file)) }
