package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"railyard/internal/sys/safetext"
)

// printer writes a command's result, for a person or as JSON.
type printer struct {
	out      io.Writer
	json     bool
	terminal bool // one that can be redrawn
	colour   bool
	size     func() (columns, rows int)
}

func newPrinter(f *os.File) *printer {
	fd := int(f.Fd())
	terminal := term.IsTerminal(fd) && os.Getenv("TERM") != "dumb"
	return &printer{out: f, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "", size: func() (int, int) {
		if columns, rows, err := term.GetSize(fd); err == nil && columns > 0 && rows > 0 {
			return columns, rows
		}
		return 80, 24
	}}
}

// show prints a result as JSON, or else lets draw describe it.
func (p *printer) show(result any, draw func()) error {
	if p.json {
		return p.encode(result, p.terminal)
	}
	draw()
	return nil
}

// stream is show for one of many results, each of which is a line of JSON.
func (p *printer) stream(result any, draw func()) error {
	if p.json {
		return p.encode(result, false)
	}
	draw()
	return nil
}

// showList is show for a list, which is never null, and says so when it is empty.
func showList[T any](p *printer, list []T, empty string, draw func([]T)) error {
	if len(list) == 0 {
		return p.show([]T{}, func() { p.line("%s", dim.of(empty)) })
	}
	return p.show(list, func() { draw(list) })
}

func (p *printer) encode(v any, indent bool) error {
	var text, safe bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(v); err != nil {
		return err
	}
	// JSON escapes only the ASCII controls, and a terminal obeys others too.
	for _, r := range text.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(p.out)
	return err
}

// line prints one line, formatted by markupf.
func (p *printer) line(format markup, args ...any) { p.write(markupf(format, args...) + "\n") }

func (p *printer) write(m markup) {
	text := string(m)
	if !p.colour {
		text = ansi.Strip(text)
	}
	fmt.Fprint(p.out, text)
}

// block prints text of several lines, each behind an indent.
func (p *printer) block(indent markup, text string) {
	for line := range strings.Lines(strings.TrimRight(safetext.Text(text), "\n")) {
		p.write(indent + markup(strings.TrimSuffix(line, "\n")) + "\n")
	}
}

// document prints a file's worth of text: inert on a terminal, and into a pipe or a file as it is.
func (p *printer) document(text string) {
	if f, ok := p.out.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		text = safetext.Text(text)
	}
	fmt.Fprint(p.out, text)
}

func (p *printer) heading(title string) { p.line("\n%s", bold.of(title)) }

// section prints text under a heading, unless it is empty.
func (p *printer) section(title, text string) {
	if text != "" {
		p.heading(title)
		p.block("  ", text)
	}
}

func (p *printer) done(format markup, args ...any) { p.line(green.of("✓")+" "+format, args...) }

// advise prints a trouble, and under it the way out if there is one.
func (p *printer) advise(mark markup, message, remedy string) {
	first, rest, _ := strings.Cut(strings.TrimSpace(message), "\n")
	p.line("%s %s", mark, first)
	p.block("    ", rest)
	if remedy != "" {
		p.line("  %s %s", dim.of("→"), remedy)
	}
}

// aside is where to print what is no part of a result: on stderr, if stdout is for JSON.
func (p *printer) aside() *printer {
	if p.json {
		return newPrinter(os.Stderr)
	}
	return p
}

func (p *printer) warn(message, remedy string) { p.advise(yellow.of("!"), message, remedy) }

// capture returns the lines that draw prints, cut to fit the terminal with a row to spare.
func (p *printer) capture(draw func()) []string {
	var text strings.Builder
	out := p.out
	p.out = &text
	draw()
	p.out = out
	columns, rows := p.size()
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	lines = lines[:min(len(lines), max(rows-1, 1))]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, columns-1, "…")
	}
	return lines
}
