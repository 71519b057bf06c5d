package bead

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Guard names a kind of change that can be made to wait for a person's approval.
type Guard string

// The guards.
const (
	GuardTests Guard = "tests" // the change weakens the tests
	GuardFiles Guard = "files" // it adds secrets, junk, large files or paths that cannot be checked out everywhere
)

// Choices lists the values that a file may give.
func (Guard) Choices() []string { return Words([]Guard{GuardTests, GuardFiles}) }

// Finding is one thing that a guard objects to in a change.
type Finding struct {
	Guard   Guard  `json:"guard"`
	Path    string `json:"path"`
	Message string `json:"message"`
	// Secret marks a suspected secret, which is kept from every push while its guard is on.
	Secret bool `json:"secret,omitzero"`
}

func (f Finding) String() string {
	if f.Path == "" {
		return f.Message
	}
	return f.Path + ": " + f.Message
}

// Findings is a list of them.
type Findings []Finding

// Of keeps the findings of the given guards.
func (all Findings) Of(guards []Guard) Findings {
	return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return !slices.Contains(guards, f.Guard) })
}

// Secrets keeps the suspected secrets.
func (all Findings) Secrets() Findings {
	return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return !f.Secret })
}

// Without drops the findings that are among known.
func (all Findings) Without(known Findings) Findings {
	return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return slices.Contains(known, f) })
}

// List gives each finding a line.
func (all Findings) List() string {
	lines := make([]string, len(all))
	for i, f := range all {
		lines[i] = fmt.Sprintf("- [%s] %s", f.Guard, f)
	}
	return strings.Join(lines, "\n")
}

// Brief names the first finding, and counts the rest.
func (all Findings) Brief() string {
	switch len(all) {
	case 0:
		return ""
	case 1:
		return all[0].String()
	}
	return fmt.Sprintf("%s (and %d more)", all[0], len(all)-1)
}

// CheckSubject refuses text that cannot be the first line of a commit's message.
func CheckSubject(subject string) error {
	if strings.ContainsFunc(subject, unicode.IsControl) {
		return Invalid("the subject must be one line of plain text; put the rest in the summary")
	}
	return CheckLine("subject", subject)
}
