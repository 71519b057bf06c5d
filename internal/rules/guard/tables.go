package guard

import (
	"slices"
	"strings"
)

// table is a list of test cases in the code.
type table struct {
	name string // "" if it has none
	from int
	open int // its bracket
}

var (
	namedLikeCases = lazy(`(?i)(tests|cases)$`)
	// loopedOver matches the name of a list from which a loop or a runner takes one item after another.
	loopedOver = lazy(`\bfor\b[^\n{]*\b(?:range|of|in)\s+&?(\w+)`, `\bfor\s*\([^;\n]*:\s*(\w+)\)`, `\b(\w+)\.forEach\(`, `\.(?:each|for)\((\w+)\)`,
		`parametrize\([^\n]*,\s*(\w+)\s*[,)]`)
)

// tablesOf finds a file's tables: the lists that its language marks as such, and the variables that are named or used like one.
func tablesOf(s source, lang *language) (tables []table) {
	looped := map[string]bool{}
	for _, m := range loopedOver().FindAllStringSubmatch(s.code, -1) {
		looped[strings.Join(m[1:], "")] = true
	}
	for _, m := range lang.list.all(s.code) {
		if name := s.code[m[2]:m[3]]; looped[name] || namedLikeCases.in(name) {
			tables = append(tables, table{name, m[0], m[1] - 1})
		}
	}
	for _, m := range lang.table.all(s.code) {
		if !slices.ContainsFunc(tables, func(t table) bool { return t.open == m[1]-1 }) {
			tables = append(tables, table{"", m[0], m[1] - 1})
		}
	}
	return tables
}

// withTables adds a unit for each named table. Of those, nest keeps the ones that stand outside every test and helper.
func withTables(units []*unit, s source, tables []table) []*unit {
	for _, t := range tables {
		if t.name != "" {
			units = append(units, &unit{kind: tableUnit, name: t.name, span: span{t.from, s.next(t.open)}, body: t.open})
		}
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return a.from - b.from })
	return units
}
