package dispatch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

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
		leave(o.Out, plan)
		return plan.Beads, err
	}
	published, err := ops.Publish.Call(ctx, ops.Client{Service: ops.Person(y)}, plan.IDs())
	if err != nil {
		return nil, err
	}
	next := "`ry start` or `ry work` sets engines to work."
	if running, _ := y.Fleet().Running(ctx); running {
		next = "`ry status` follows the work."
	}
	fmt.Fprintf(o.Out, "\nPublished %s. %s\n", counted(len(published)), next)
	return published, nil
}

func agrees(ctx context.Context, o Options, beads int) bool {
	if o.Answers == nil {
		return false
	}
	fmt.Fprintf(o.Out, "\nPublish %s? [y/N] ", counted(beads))
	answer, _ := readLine(ctx, func() (string, error) { return bufio.NewReader(o.Answers).ReadString('\n') })
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// readLine gives up when ctx ends, which a read of a terminal does not.
func readLine(ctx context.Context, read func() (string, error)) (string, error) {
	type result struct {
		line string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		line, err := read()
		done <- result{line, err}
	}()
	select {
	case r := <-done:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// leave says how to publish a plan later, without any other drafts that the yard has.
func leave(out io.Writer, plan ops.Plan) {
	all := plan.IDs()
	roots := ops.Plan{Beads: slices.DeleteFunc(slices.Clone(plan.Beads), func(b *bead.Bead) bool { return slices.Contains(all, b.Parent) })}.IDs()
	if len(roots) > 0 {
		fmt.Fprintf(out, "\nThe drafts stay. `ry bead drafts` shows them, and this publishes them:\n  ry bead publish %s\n", strings.Join(roots, " "))
	}
}

func counted(beads int) string {
	if beads == 1 {
		return "1 bead"
	}
	return fmt.Sprint(beads, " beads")
}
