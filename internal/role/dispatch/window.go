package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"railyard/internal/sys/safetext"
)

// Window is the first window of `ry start`. It starts nothing until a request is typed,
// outlives every failure of converse, and ends only with ctx or its terminal.
func Window(ctx context.Context, tty *os.File, out io.Writer, converse func(request string) error) error {
	// These fit 80 columns: when a terminal attaches, tmux scrolls away what it has to wrap.
	fmt.Fprint(out, "Railyard dispatch. Describe what you want, and a planner turns it into beads.\n",
		"Ctrl-b w lists the windows. Ctrl-b d detaches, and the yard keeps running.\n")
	for field := (requestField{tty: tty, out: out}); ; {
		fmt.Fprintln(out)
		request, err := field.read(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return fmt.Errorf("read a request: %w", err)
		case request == "":
			continue
		}
		if err := converse(request); err != nil {
			fmt.Fprintln(out, safetext.Text(err.Error()))
		}
	}
}

// requestField is where requests are typed. The terminal's own editing would
// cut one at 1,024 bytes on macOS, and end a paste at its first line.
type requestField struct {
	tty     *os.File
	out     io.Writer
	earlier term.History // so that a request whose planner failed need not be typed again
}

// read edits one request, which Ctrl-C discards.
func (f *requestField) read(ctx context.Context) (string, error) {
	fd := int(f.tty.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, cooked) }()
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&pastes{keys: f.tty}, f.out}, "request> ")
	f.earlier = cmp.Or(f.earlier, editor.History)
	editor.History = f.earlier
	if width, height, _ := term.GetSize(fd); width > 0 {
		_ = editor.SetSize(width, height)
	}
	editor.SetBracketedPasteMode(true)
	defer editor.SetBracketedPasteMode(false)
	line, err := readLine(ctx, editor.ReadLine)
	// The editor reports Ctrl-C and Ctrl-D as the end of input. A terminal that is gone fails MakeRaw next time.
	if errors.Is(err, io.EOF) || errors.Is(err, term.ErrPasteIndicator) {
		err = nil
	}
	return strings.TrimSpace(strings.ReplaceAll(line, lineBreak, "\n")), err
}

// lineBreak stands for a pasted line break while the request is edited.
const lineBreak = "␤"

// A terminal sends these around pasted text.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// pastes passes keys on, with the line breaks inside a paste replaced by lineBreak.
type pastes struct {
	keys    io.Reader
	seen    []byte
	pasting bool
	ready   bytes.Buffer
}

func (p *pastes) Read(into []byte) (int, error) {
	if p.ready.Len() == 0 {
		n, err := p.keys.Read(into)
		if n == 0 {
			return 0, err
		}
		for _, key := range into[:n] {
			p.pass(key)
		}
	}
	return p.ready.Read(into)
}

func (p *pastes) pass(key byte) {
	p.seen = append(p.seen, key)
	p.pasting = bytes.HasSuffix(p.seen, []byte(pasteStart)) || p.pasting && !bytes.HasSuffix(p.seen, []byte(pasteEnd))
	if p.pasting && (key == '\r' || key == '\n') {
		p.ready.WriteString(lineBreak)
		return
	}
	p.ready.WriteByte(key)
}
