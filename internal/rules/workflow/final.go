package workflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"railyard/internal/rules/bead"
)

// Final is an agent's last message, when that is how it hands in its work.
type Final string

var (
	verdictLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)(?:^\W*|")verdict\W+(\w+)`) })
	planStart    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:beads:|\{\s*"beads"|\[\s*\{)`) })
	planEnd      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)^(?:```|EOF\\s*$)") })
)

// Document is the message, without the code fence that a model may put around all of it.
func (f Final) Document() string {
	text := strings.TrimSpace(string(f))
	if strings.HasPrefix(text, "```") && strings.HasSuffix(text, "\n```") {
		_, inside, _ := strings.Cut(text, "\n")
		return strings.TrimSpace(strings.TrimRight(inside, "`"))
	}
	return text
}

// Verdict finds the verdict of a phase that judges: after the word Verdict at the
// start of a line, or alone on the first line. It never guesses from prose.
func (f Final) Verdict(phase bead.Phase) (bead.Verdict, error) {
	var stated []string
	for _, match := range verdictLabel().FindAllStringSubmatch(f.Document(), -1) {
		stated = append(stated, strings.ToLower(match[1]))
	}
	first, _, _ := strings.Cut(f.Document(), "\n")
	if word := letters(first); stated == nil && slices.Contains(verdicts[phase], bead.Verdict(word)) {
		stated = []string{word}
	}
	stated = slices.Compact(stated)
	if len(stated) != 1 {
		return "", bead.Invalidf("it must state one verdict, in a line such as \"Verdict: %s\"; the choices are %v", verdicts[phase][0], verdicts[phase])
	}
	return ParseVerdict(phase, stated[0])
}

// Plan cuts out the last list of beads, in the form that `ry bead import` reads.
func (f Final) Plan() (text string, found bool) {
	starts := planStart().FindAllStringIndex(string(f), -1)
	if starts == nil {
		return "", false
	}
	text = string(f)[starts[len(starts)-1][0]:]
	if end := planEnd().FindStringIndex(text); end != nil {
		text = text[:end[0]]
	}
	return text, true
}
