package dispatch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"railyard/internal/bead"
	"railyard/internal/ops"
	"railyard/internal/plain"
	"railyard/internal/yard"
)

const draftsStay = "\nThe drafts stay: `ry bead drafts` shows them, and `ry bead publish --all` publishes them.\n"

// Options say how a request is planned and published.
type Options struct {
	Request  string
	Yes      bool      // publish without asking
	Answers  io.Reader // nil if there is nobody to ask
	Out      io.Writer
	Progress io.Writer
}

// Request plans, draws the plan and publishes it if the user agrees. It returns the plan's beads as they then are.
func Request(ctx context.Context, y *yard.Yard, o Options) ([]*bead.Bead, error) {
	if strings.TrimSpace(o.Request) == "" {
		return nil, bead.Invalid("the request is empty; say what you want built")
	}
	plan, err := Plan(ctx, y, o.Request, o.Progress)
	fmt.Fprint(o.Out, plan.Tree())
	if err == nil && len(plan.Faults) > 0 {
		err = fmt.Errorf("the plan still has faults, so nothing was published:\n  %s", strings.Join(plan.Faults, "\n  "))
	}
	if err != nil || !o.Yes && !agrees(ctx, o, len(plan.Beads)) {
		if len(plan.Beads) > 0 {
			fmt.Fprint(o.Out, draftsStay)
		}
		return plan.Beads, err
	}
	published, err := ops.Publish.Call(ctx, ops.Client{Desk: ops.Person(y)}, plan.IDs())
	if err == nil {
		fmt.Fprintf(o.Out, "\nPublished %d beads.\n", len(published))
	}
	return published, err
}

func agrees(ctx context.Context, o Options, beads int) bool {
	if o.Answers == nil {
		return false
	}
	fmt.Fprintf(o.Out, "\nPublish these %d beads? [y/N] ", beads)
	answer, _ := readLine(ctx, bufio.NewReader(o.Answers))
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// readLine gives up when ctx ends, which a read of a terminal does not.
func readLine(ctx context.Context, in *bufio.Reader) (line string, ok bool) {
	read := make(chan string, 1)
	go func() {
		defer close(read)
		if line, err := in.ReadString('\n'); err == nil {
			read <- strings.TrimSpace(line)
		}
	}()
	select {
	case line, ok = <-read:
	case <-ctx.Done():
	}
	return line, ok
}

// Window is the first window of `ry start`. It starts nothing until a request
// is typed, and outlives every failure of converse.
func Window(ctx context.Context, in io.Reader, out io.Writer, converse func(request string) error) {
	fmt.Fprint(out, "Railyard dispatch. Describe what you want built, and a planner turns it into beads.\n",
		"Ctrl-b w lists the yard's windows. Ctrl-b d detaches, and the yard keeps running.\n")
	for lines := bufio.NewReader(in); ; {
		fmt.Fprint(out, "\nrequest> ")
		request, ok := readLine(ctx, lines)
		if !ok {
			return
		}
		if request == "" {
			continue
		}
		if err := converse(request); err != nil {
			fmt.Fprintln(out, plain.Text(err.Error()))
		}
	}
}
