package cli

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// table sets cells in columns.
type table struct {
	rows   [][]markup
	widths []int
}

func newTable(headers ...string) *table {
	t := &table{}
	cells := make([]any, len(headers))
	for i, header := range headers {
		cells[i] = dim.of(header)
	}
	t.row(cells...)
	return t
}

func (t *table) row(cells ...any) {
	row := make([]markup, len(cells))
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		row[i] = inert(cell)
		t.widths[i] = max(t.widths[i], ansi.StringWidth(string(row[i])))
	}
	t.rows = append(t.rows, row)
}

// field adds a labelled value, unless it is empty.
func (t *table) field(label string, value any) {
	if inert(value) != "" {
		t.row(dim.of(label), value)
	}
}

func (t *table) lines() []string {
	lines := make([]string, len(t.rows))
	for n, row := range t.rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(string(cell))
			if i < len(row)-1 {
				line.WriteString(strings.Repeat(" ", t.widths[i]-ansi.StringWidth(string(cell))+2))
			}
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// table prints every cell in full.
func (p *printer) table(t *table) {
	var text strings.Builder
	for _, line := range t.lines() {
		text.WriteString(line + "\n")
	}
	p.write(markup(text.String()))
}

// fitted prints a table whose rows may lose their ends on a narrow terminal.
func (p *printer) fitted(t *table) {
	if !p.terminal {
		p.table(t)
		return
	}
	columns, _ := p.size()
	for _, line := range t.lines() {
		p.write(markup(ansi.Truncate(line, columns, "…")) + "\n")
	}
}
