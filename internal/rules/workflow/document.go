package workflow

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"railyard/internal/rules/bead"
)

// Kind is a kind of document.
type Kind string

// The kinds of document.
const (
	ResearchDoc Kind = "research"
	PlanDoc     Kind = "plan"
	ReviewDoc   Kind = "review"
	Scratchpad  Kind = "scratchpad"
	QADoc       Kind = "qa"
)

// Kinds lists them in the order in which they are written.
var Kinds = []Kind{ResearchDoc, PlanDoc, ReviewDoc, Scratchpad, QADoc}

// MaxSteps bounds a plan's subtasks.
const MaxSteps = 500

const subtasks = "Subtasks"

var sections = map[Kind][]string{
	ResearchDoc: {"Task Understanding", "Key Findings", "Relevant Code", "Recommendations"},
	PlanDoc:     {"Overview", subtasks},
}

var documentOf = map[bead.Phase]Kind{bead.Research: ResearchDoc, bead.Plan: PlanDoc, bead.PlanReview: ReviewDoc, bead.QA: QADoc}

// ParseKind reads a kind of document in any letter case.
func ParseKind(s string) (Kind, error) { return bead.Parse("kind of document", s, Kinds) }

// DocumentOf is the document that a phase hands in, or "".
func DocumentOf(phase bead.Phase) Kind { return documentOf[phase] }

// Required reports whether a phase cannot be completed without this document. For the others, the summary serves.
func (k Kind) Required() bool { return sections[k] != nil }

// Check refuses a document that lacks a section, and returns a plan's subtasks.
// Headings match whatever their case, level, numbering or emphasis.
func (k Kind) Check(body string) (steps []string, err error) {
	if err := bead.CheckText(string(k)+" document", body); err != nil {
		return nil, err
	}
	if strings.TrimSpace(body) == "" {
		return nil, bead.Invalidf("the %s document is empty", k)
	}
	o := outlineOf([]byte(body))
	missing := slices.DeleteFunc(slices.Clone(sections[k]), o.has)
	switch {
	case len(missing) > 0:
		return nil, bead.Invalidf("the %s document lacks a section: %s; add each as a Markdown heading, such as \"## %s\"", k, strings.Join(missing, ", "), missing[0])
	case k != PlanDoc:
		return nil, nil
	case len(o.steps) == 0:
		return nil, bead.Invalid("the plan's Subtasks section has no numbered list; write one step a line, as in \"1. Add the model\"")
	case len(o.steps) > MaxSteps:
		return nil, bead.Invalidf("the plan has %d subtasks and the limit is %d; split the bead", len(o.steps), MaxSteps)
	}
	return o.steps, nil
}

// outline is a document's headings, and the numbered items under Subtasks.
type outline struct{ headings, steps []string }

func (o outline) has(section string) bool {
	return slices.ContainsFunc(o.headings, func(heading string) bool { return names(heading, section) })
}

func outlineOf(source []byte) (o outline) {
	within := 0 // the level of the Subtasks heading, while inside that section
	var numberedHeadings []string
	for n := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			title := firstLine(n, source)
			o.headings = append(o.headings, title)
			number, rest, _ := strings.Cut(title, ". ")
			switch {
			case names(title, subtasks):
				within = n.Level
			case n.Level <= within:
				within = 0
			case within > 0 && rest != "" && strings.Trim(number, "0123456789") == "":
				numberedHeadings = append(numberedHeadings, rest)
			}
		case *ast.List:
			for item := n.FirstChild(); item != nil && within > 0 && n.IsOrdered(); item = item.NextSibling() {
				if title := firstLine(item.FirstChild(), source); title != "" {
					o.steps = append(o.steps, title)
				}
			}
		}
	}
	// Where each subtask has a heading of its own, the lists under those are its details.
	if numberedHeadings != nil {
		o.steps = numberedHeadings
	}
	return o
}

func firstLine(n ast.Node, source []byte) string {
	if n == nil || n.Lines().Len() == 0 {
		return ""
	}
	line := n.Lines().At(0)
	title := string(bytes.TrimSpace(line.Value(source)))
	for _, box := range []string{"[ ] ", "[x] ", "[X] "} {
		title = strings.TrimPrefix(title, box)
	}
	return strings.ReplaceAll(title, "**", "")
}

// names reports whether a heading is a section's, going by its letters alone.
func names(heading, section string) bool {
	return strings.HasPrefix(letters(heading), letters(section))
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}
