package guard

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// strength says how much an assertion pins down.
type strength int

const (
	vacuous strength = iota // it cannot fail
	loose                   // a value is there, or is not one particular value
	partial                 // a value has some part, or lies in some range
	exact                   // also an assertion that the guard does not know, such as a project's own
)

// assertion is one statement of a test that can fail it.
type assertion struct {
	at         int
	text       string
	strength   strength
	tolerance  float64 // of a comparison of numbers; 0 if none is written
	conditions int     // how many `if`s it stands under
}

const number = `(\d[\d_]*\.?\d*(?:[eE]-?\d+)?)`

var (
	alwaysHolds = lazy(`^(?:assert|require)(?:!|\.ok|\.?(?:is)?True)?[ (]+(?:t, )?(?:true|True|1)\s*(?:[,)]|$)`, `^assertFalse\((?i:false)\)`, `^(?:expect|assertThat)\((?:true|\d+)\)`,
		`(?:\|\||\bor)\s+(?:true|True)\b`, `^expect\([^()]*(?:\([^()]*\))?\)\s*$`)
	looseCheck = lazy(`(?i:toBe(?:Defined|Truthy|Falsy|InstanceOf|TypeOf)|not_?(?:null|nil|none|empty|zero|equal)|isinstance|\btypeof\b|\.(?:exist|ok)\b)`,
		`\.not\.to(?:Be|Equal|Throw)`, `\bis not\b`, `!=`, `^assert_ne`, `\.is_(?:some|ok|err)\(\)`, `expect\.any`, `to(?:HaveBeen|Be)Called\(\)`, `assert_called\(\)`,
		`toThrow\w*\(\)`, `toThrow\w*\(Error\)`, `[rR]aises\((?:Base)?Exception\)`, `Throws\(\s*(?:(?:Runtime)?Exception|Throwable)\.class`, `\.Error\(t\b`,
		`^should_panic$`, `>=? 0\b`, `(?:\(!|^assertFalse\().*\.is_?[eE]mpty\(\)`, `\.to\.be\.an?\(`)
	partialCheck = lazy(`(?i:contains?\(|containing|includes?\(|match(?:es|object)?!?\(|(?:starts|ends)_?with|has(?:pre|suf)fix|greater|less|at(?:least|most)|approx|almost|closeto|indelta|inepsilon)`,
		`\bin\b`, `^assertIn\(`, ` [<>]=? `, `\|\|`, `\bor\b`, `^pytest\.raises\([\w.]+\)`, `^assertRaises\(`, `toHaveProperty\([^,]*$`, `^\.expect\(\d+\s*(?:,\s*\w*)?\)?$`)
	exactCheck = lazy(`^assert[^(]*==`, `^assert[\w.!]*\s*\([^"]*==`, `(?i:^(?:assert|require)[._]?(?:strict|deep|deepstrict)?eq)`, `\)\s*\.(?:to(?:Be|Equal|StrictEqual)|isEqualTo)\(`)
	inexact    = lazy(`approx`, `\|\|`, `\bor\b`, `expect\.(?:any|\w+Containing)`, `\btypeof\b`)
	// A predicate says less than a value does, unless it compares values itself.
	predicate  = lazy(`\)\)\s*\.(?:to(?:Be|Equal)\(true\)|isTrue\(\))`, `^(?:assertTrue|assert!?|assert\.ok|(?:assert|require)\.True)\(`, `^assert [\w.]+\(.*\)$`)
	equality   = lazy(`(?i)==|eq|empty|errors\.Is`)
	truthCheck = lazy(`^assert\s+[\w.]+\s*(?:,|$)`, `^assert(?:True|!)?\([\w.]+\)`)

	// These are about the condition under which a Go test fails, so they read the other way round.
	goFailure    = lazy(`^\w+\.(?:Error|Fatal|Fail)`)
	neverFails   = lazy(`^if\s+(?:false\b|.*&&\s*false\b)`)
	failsIfEqual = lazy(`== (?:nil|0|"")`)
	failsPartly  = lazy(`&&`, ` [<>]=? `, `Contains|HasPrefix|HasSuffix|Match`)

	margin = lazy(`\b(?:rel|abs|delta|atol|rtol|epsilon|rel_tol|abs_tol)\s*=\s*`+number, `\b(?:within|offset|isWithin)\(`+number,
		`(?:InDelta|InEpsilon|closeTo|assertEquals)\(.*,.*,\s*`+number+`[fd]?\s*\)`, `[aA]bs\(.*\)\s*[<>]=?\s*`+number)
	digits = lazy(`\bplaces\s*=\s*(\d+)`, `toBeCloseTo\(.*,\s*(-?\d+)\s*\)`)
)

func readAssertion(s source, at int) assertion {
	where, judge := span{at, s.statementEnd(at)}, strengthOf
	if goFailure.in(s.code[where.from:where.to]) {
		if block := s.backward(at, "") - 1; block > 0 {
			condition := span{s.backward(block, "\n"), block}
			if strings.Contains(s.code[condition.from:condition.to], "if ") {
				where, judge = condition, strengthOfCondition
			}
		}
	}
	a := assertion{at: at, text: strings.TrimSpace(s.text[where.from:where.to])}
	code := strings.TrimSpace(s.code[where.from:where.to])
	// A callback's statements are assertions of their own.
	if callback := insideFunction().FindStringIndex(code); callback != nil && callback[0] > 0 && strings.HasPrefix(code, ".") {
		code, a.text = code[:callback[0]], a.text[:callback[0]]
	}
	a.strength, a.tolerance = judge(code), toleranceOf(code)
	if comparesWithItself(s, where) {
		a.strength = vacuous
	}
	return a
}

func strengthOf(code string) strength {
	onlyPredicate := predicate.in(code) && !equality.in(code)
	switch {
	case alwaysHolds.in(code):
		return vacuous
	case exactCheck.in(code) && !inexact.in(code) && !onlyPredicate:
		return exact
	case looseCheck.in(code), truthCheck.in(code):
		return loose
	case partialCheck.in(code), onlyPredicate:
		return partial
	}
	return exact
}

func strengthOfCondition(code string) strength {
	switch {
	case neverFails.in(code):
		return vacuous
	case failsPartly.in(code):
		return partial
	case failsIfEqual.in(code) && !strings.Contains(code, "!="):
		return loose
	}
	return exact
}

var comparison = lazy(`^(?:assert|if) +(.+?) *[=!]= *(.+)$`, `^(?:expect|assertThat)\((.+)\)\.\w+\((.+)\)$`)

// comparesWithItself reports whether both sides of an assertion are the same expression.
func comparesWithItself(s source, where span) bool {
	text := strings.TrimSpace(s.text[where.from:where.to])
	if comparison.in(text) {
		sides := sidesOf(text)
		return sides[0] == sides[1]
	}
	sides := s.items(s.forward(where.from, "(\n"))
	n := len(sides)
	return n >= 2 && n <= 3 && sides[n-1] == sides[n-2] && exactCheck.in(text)
}

func toleranceOf(code string) float64 {
	value := func(m []string) float64 {
		n, _ := strconv.ParseFloat(strings.ReplaceAll(strings.Join(m[1:], ""), "_", ""), 64) // one group has matched a number
		return n
	}
	if m := margin().FindStringSubmatch(code); m != nil {
		return value(m)
	}
	if m := digits().FindStringSubmatch(code); m != nil {
		return math.Pow(10, -value(m))
	}
	return 0
}

// weakerThan reports whether a lets more pass than the assertion that it replaces.
func (a assertion) weakerThan(old assertion) bool {
	return a.strength < old.strength || old.tolerance > 0 && a.tolerance > old.tolerance || a.checksPartOf(old)
}

var (
	size     = lazy(`\blen\(`, `\.(?:length|size|count)\b`, `Length\(`, `\.Len\(`, `hasSize\(`)
	sequence = lazy(`[(=,] *(?:vec!|&)?\[[^\]]`, `\[\]\w+\{[^}]`, `(?:List\.of|asList|containsExactly)\([^)]`)
	field    = lazy(`^(?:\.\w+|\[[^\]]+\])+$`)
)

// checksPartOf reports whether a compares only the length or one field of what old compares whole.
func (a assertion) checksPartOf(old assertion) bool {
	if size.in(a.text) && !size.in(old.text) && sequence.in(old.text) && !sequence.in(a.text) {
		return true
	}
	sides, oldSides := sidesOf(a.text), sidesOf(old.text)
	if len(sides) != 2 || len(oldSides) != 2 {
		return false
	}
	part, found := strings.CutPrefix(sides[0], oldSides[0])
	return found && field.in(part) && sides[1] == oldSides[1]+part
}

var twoArguments = lazy(`^[\w.!]+\((?:t, )?([^,]+), ([^,]+)\)$`)

// sidesOf returns the two things that a simple assertion compares, or nil.
func sidesOf(text string) []string {
	for _, form := range []pattern{comparison, twoArguments} {
		if m := form().FindStringSubmatch(text); m != nil {
			return slices.DeleteFunc(m[1:], func(group string) bool { return group == "" })
		}
	}
	return nil
}

func (a assertion) key() string { return compact(a.text) }
