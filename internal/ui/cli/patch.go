package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// patchStyles colours a patch's lines by their first character.
var patchStyles = map[byte]style{'+': green, '-': red, '@': cyan, 'd': bold, '#': bold}

// patch prints a patch into a pipe or a file as it is, so that it applies. On a terminal, where a person reviews it, the
// characters that cannot be seen are spelled out.
func (p *printer) patch(text string) {
	if f, ok := p.out.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		fmt.Fprint(p.out, text)
		return
	}
	for line := range strings.Lines(text) {
		p.write(cmp.Or(patchStyles[line[0]], normal).spelledOut(strings.TrimSuffix(line, "\n")) + "\n")
	}
}

// quote prints code, or a command's output, behind a bar.
func (p *printer) quote(indent markup, text string) { p.block(indent+dim.of("│")+" ", text) }
