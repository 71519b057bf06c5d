package web

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// patchFile is what a patch does to one file.
type patchFile struct {
	Path           string // its new path or, if it is deleted, its old one
	From           string // its old path, if it is renamed
	Fate           fileFate
	Notes          []string // what else is worth knowing, such as a new mode
	Generated      bool
	Added, Removed int
	Digest         string // of all that happens to it
	Lines          []patchLine
}

// fileFate is empty for a file that is only edited.
type fileFate string

const (
	fileAdded   fileFate = "added"
	fileDeleted fileFate = "deleted"
	fileRenamed fileFate = "renamed"
)

type patchLine struct {
	Kind     lineKind
	Old, New int // its numbers on the two sides; 0 on a side that lacks it
	Text     string
}

type lineKind string

const (
	keptLine    lineKind = "kept"
	addedLine   lineKind = "added"
	removedLine lineKind = "removed"
	noteLine    lineKind = "hunk"
)

// parsePatch reads the output of git diff.
func parsePatch(patch string) (files []*patchFile, err error) {
	parsed, _, err := gitdiff.Parse(strings.NewReader(patch))
	for _, file := range parsed {
		f := describeFile(file)
		for _, hunk := range file.TextFragments {
			f.Added, f.Removed = f.Added+int(hunk.LinesAdded), f.Removed+int(hunk.LinesDeleted)
			f.Lines = append(f.Lines, hunkLines(hunk)...)
		}
		f.Notes = append(f.Notes, lineEndings(f.Lines)...)
		f.Generated, f.Digest = isGenerated(f), digest([]byte(file.String()))
		files = append(files, f)
	}
	return files, err
}

// The modes that git gives to ordinary files.
const (
	plainMode      = 0o100644
	executableMode = 0o100755
)

var modeNames = map[int]string{plainMode: "plain file", executableMode: "executable", 0o120000: "symbolic link", 0o160000: "submodule"}

// describeFile says what happens to a file apart from its lines.
func describeFile(file *gitdiff.File) *patchFile {
	f := &patchFile{Path: cmp.Or(file.NewName, file.OldName)}
	switch {
	case file.IsNew:
		f.Fate = fileAdded
	case file.IsDelete:
		f.Fate = fileDeleted
	case file.IsRename:
		f.Fate, f.From = fileRenamed, file.OldName
	}
	before, after := int(file.OldMode), int(file.NewMode)
	switch mode := cmp.Or(after, before, plainMode); {
	case before != 0 && before != mode:
		f.Notes = append(f.Notes, modeNames[before]+" → "+modeNames[mode])
	case mode != plainMode && (f.Fate != "" || mode != executableMode):
		f.Notes = append(f.Notes, modeNames[mode])
	}
	if file.IsBinary {
		f.Notes = append(f.Notes, "binary")
	}
	return f
}

func hunkLines(hunk *gitdiff.TextFragment) []patchLine {
	lines := []patchLine{{Kind: noteLine, Text: strings.TrimSpace(hunk.Header())}}
	before, after := int(hunk.OldPosition), int(hunk.NewPosition)
	kinds := map[gitdiff.LineOp]lineKind{gitdiff.OpContext: keptLine, gitdiff.OpAdd: addedLine, gitdiff.OpDelete: removedLine}
	for _, l := range hunk.Lines {
		line := patchLine{Kind: kinds[l.Op], Text: strings.TrimSuffix(l.Line, "\n")}
		if l.Old() {
			line.Old, before = before, before+1
		}
		if l.New() {
			line.New, after = after, after+1
		}
		lines = append(lines, line)
		if l.NoEOL() {
			lines = append(lines, patchLine{Kind: noteLine, Text: `\ No newline at end of file`})
		}
	}
	return lines
}

// lineEndings has a note if the lines that are removed end in CRLF and those that are added do not, or the other way round.
func lineEndings(lines []patchLine) (notes []string) {
	ending := map[lineKind]string{}
	for _, l := range lines {
		if strings.HasSuffix(l.Text, "\r") {
			ending[l.Kind] = "CRLF"
		}
		ending[l.Kind] = cmp.Or(ending[l.Kind], "LF")
	}
	before, after := ending[removedLine], ending[addedLine]
	if before == "" || after == "" || before == after {
		return nil
	}
	return []string{before + " → " + after}
}

var (
	generatedNames = []string{
		"*.lock", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lock.hcl", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved",
		"*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.pb.go", "*_pb2.py",
	}
	generatedMark = regexp.MustCompile(`Code generated .* DO NOT EDIT|@generated\b`)
)

// isGenerated goes by a file's name, and by the mark that tools put on its first lines. A change cannot fold a file that
// a person wrote by adding that mark.
func isGenerated(f *patchFile) bool {
	named := func(pattern string) bool { ok, _ := path.Match(pattern, path.Base(f.Path)); return ok }
	marked := func(l patchLine) bool {
		return (l.Kind == keptLine || f.Fate == fileAdded) && l.New <= 5 && generatedMark.MatchString(l.Text)
	}
	return slices.ContainsFunc(generatedNames, named) || slices.ContainsFunc(f.Lines[:min(len(f.Lines), 10)], marked)
}
