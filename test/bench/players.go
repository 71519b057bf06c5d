package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// players are the parts that this program plays when a yard starts it, by its first argument.
var players = map[string]func(model) error{
	"play-agent":  playAgent,
	"play-test":   func(m model) error { return playSuite(m, wholeRun) },
	"play-retest": func(m model) error { return playSuite(m, narrowRun) },
	"play-lock":   func(model) error { return writeLock() },
}

// play ends the program if it was started as a player.
func play() {
	if len(os.Args) != 2 || players[os.Args[1]] == nil {
		return
	}
	m, err := readModel()
	if err == nil {
		err = players[os.Args[1]](m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// event is something that a player notes in the rig's diary.
type event string

const (
	agentRun    event = "agent"
	conflictRun event = "conflict"
	repairRun   event = "repair"
	needlessRun event = "needless" // the agent found nothing to do
	earlyStart  event = "early"    // its blocker's work was not in the workspace
	wholeRun    event = "whole"
	narrowRun   event = "narrow"
)

const (
	diaryFile  = "diary"
	passedFile = "passed" // the trees on which the whole suite has passed
	goodSource = "ok\n"
)

func note(e event) error { return appendLine(inRig(diaryFile), string(e)) }

func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line + "\n")
	return errors.Join(err, f.Close())
}

func writeFile(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// contentOf is empty for a file that does not exist.
func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// symptom is what a bad change makes its test print. It does not name the bead.
func symptom(taskNumber int) string { return fmt.Sprintf("<%05x>", (taskNumber+1)*40503%(1<<20)) }

// playAgent does a bead's work. When the bead comes back, it resolves conflicts by keeping both sides, and mends its bug
// only if the prompt quotes the symptom.
func playAgent(m model) error {
	title := os.Getenv("RY_BEAD_TITLE")
	n := slices.IndexFunc(m.Tasks, func(t task) bool { return t.Title == title })
	prompt, err := io.ReadAll(os.Stdin)
	if err != nil || os.Getenv("RY_PHASE") != "implement" {
		return err
	}
	if contentOf(m.Tasks[n].File) == "" {
		err = m.firstTry(n)
	} else {
		err = m.laterTry(n, string(prompt))
	}
	if m.Locked {
		err = errors.Join(err, writeLock())
	}
	if err := errors.Join(err, note(agentRun)); err != nil {
		return err
	}
	complete := exec.Command("ry", "complete", os.Getenv("RY_BEAD"), "Did "+title+".")
	complete.Stdout, complete.Stderr = os.Stdout, os.Stderr
	return complete.Run()
}

func (m model) firstTry(n int) (err error) {
	t, source := m.Tasks[n], goodSource
	if t.Blocker != nil && contentOf(m.Tasks[*t.Blocker].File) == "" {
		err = note(earlyStart)
	}
	if t.Breaks != "" {
		source = t.Breaks + " " + symptom(n) + "\n"
	}
	for _, file := range t.AppendsTo {
		err = errors.Join(err, appendLine(file, t.Title))
	}
	err = errors.Join(err, writeFile(t.File, source))
	time.Sleep(m.real(t.Work))
	return err
}

func (m model) laterTry(n int, prompt string) error {
	resolved, err := keepBothSides()
	if resolved {
		err = errors.Join(err, note(conflictRun))
		time.Sleep(m.real(resolveWork))
	}
	switch file := m.Tasks[n].File; {
	case contentOf(file) != goodSource && strings.Contains(prompt, symptom(n)):
		err = errors.Join(err, note(repairRun), writeFile(file, goodSource))
	case resolved:
		return err
	default:
		err = errors.Join(err, note(needlessRun))
	}
	time.Sleep(m.real(repairWork))
	return err
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|\|{7}|={7}|>{7})`)

func keepBothSides() (resolved bool, err error) {
	shared, _ := filepath.Glob("shared/*")
	for _, file := range slices.Concat(sources(), shared, []string{changelog, lockFile}) {
		content := contentOf(file)
		if !conflictMarker.MatchString(content) {
			continue
		}
		var kept []string
		for line := range strings.Lines(content) {
			if !conflictMarker.MatchString(line) && !slices.Contains(kept, line) {
				kept = append(kept, line)
			}
		}
		resolved, err = true, errors.Join(err, writeFile(file, strings.Join(kept, "")))
	}
	return resolved, err
}

const sourcePattern = "src/m*/*.txt"

func sources() []string {
	files, _ := filepath.Glob(sourcePattern) // the pattern is valid
	return files
}

// lockOf ends with a line that every bead changes, so that any two of them conflict.
func lockOf(sources []string) string {
	return fmt.Sprintf("%s\n%d sources\n", strings.Join(sources, "\n"), len(sources))
}

func writeLock() error { return writeFile(lockFile, lockOf(sources())) }

// playSuite runs all tests, or those in $RY_TESTS. It prints lines that no known runner would, and writes JUnit XML.
func playSuite(m model, kind event) error {
	faults := map[string]string{}
	for _, file := range sources() {
		if test, symptom, bad := strings.Cut(strings.TrimSpace(contentOf(file)), " "); bad {
			faults[test] = symptom
		}
	}
	if err := note(kind); err != nil {
		return err
	}
	diary := contentOf(inRig(diaryFile))
	earlierRuns := strings.Count(diary, string(wholeRun)) + strings.Count(diary, string(narrowRun))
	if first := testName(0); rand.New(rand.NewPCG(m.Seed, uint64(earlierRuns))).Float64() < m.Flaky && faults[first] == "" {
		faults[first] = "a timeout"
	}
	wanted := contentOf(os.Getenv("RY_TESTS"))
	var cases strings.Builder
	failures := 0
	time.Sleep(m.real(suiteStart))
	for module := range modules {
		name := testName(module)
		if kind == narrowRun && !strings.Contains(wanted, "\t"+name+"\n") {
			continue
		}
		time.Sleep(m.real(oneTest))
		result, failure := "passed", ""
		if faults[name] != "" {
			failures++
			result = "wanted ok, got " + faults[name]
			failure = "<failure><![CDATA[" + result + "]]></failure>"
		}
		fmt.Printf("tests/%s.test: %s\n", name, result)
		fmt.Fprintf(&cases, `<testcase classname="tests" name="%s" file="tests/%[1]s.test">%s</testcase>`, name, failure)
	}
	err := writeFile("results.xml", "<testsuite>"+cases.String()+"</testsuite>")
	if failures > 0 {
		return errors.Join(err, errors.New("the tests have failed"))
	}
	if err != nil || kind == narrowRun {
		return err
	}
	tree, err := exec.Command("git", "rev-parse", "HEAD^{tree}").Output()
	return errors.Join(err, appendLine(inRig(passedFile), strings.TrimSpace(string(tree))))
}
