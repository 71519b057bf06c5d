package takeover

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

// handedBack is what the agent is told, before any words of the person's.
const handedBack = "A person took this bead over and worked in your workspace. Look at what is there now, keep their changes, and finish the work."

// decide asks what becomes of the bead, and does that. It returns what to open if the person wants to go on working.
// Without an answer, the bead stays theirs.
func (t *takeover) decide(ctx context.Context) (open func(context.Context) error) {
	for {
		var err error
		switch choice, answered := t.choose(ctx); {
		case !answered || choice == "k" || choice == "keep":
		case choice == "c" || choice == "complete":
			err = t.complete(ctx)
		case choice == "h" || choice == "hand back":
			err = t.handBack(ctx)
		case choice == "r" || choice == "return":
			return t.open
		case choice == "s" || choice == "shell":
			return t.openShell
		default:
			continue
		}
		if err == nil {
			return nil
		}
		t.completed = nil
		t.say("%v", err)
	}
}

func (t *takeover) choose(ctx context.Context) (choice string, answered bool) {
	if t.completed != nil && ctx.Err() == nil {
		return "complete", true
	}
	choices := "[c]omplete, [h]and back, [k]eep for later, or open a [s]hell? "
	if t.session != nil {
		choices = "[c]omplete, [h]and back, [k]eep for later, [r]eturn, or open a [s]hell? "
	}
	choice, answered = t.ask(ctx, choices)
	return strings.ToLower(choice), answered
}

func (t *takeover) complete(ctx context.Context) error {
	if t.completed == nil {
		usual := cmp.Or(t.bead.Summary, t.bead.Title)
		summary, answered := t.ask(ctx, "Summary ["+safetext.Short(usual, 50)+"]: ")
		if !answered {
			return nil
		}
		t.completed = &ops.Completion{ID: t.bead.ID, Summary: cmp.Or(summary, usual)}
	}
	_, err := ops.Complete.Call(ctx, ops.Client{Service: ops.Person(t.yard)}, *t.completed)
	return err
}

func (t *takeover) handBack(ctx context.Context) error {
	note, answered := t.ask(ctx, "Anything to tell the agent? ")
	if !answered {
		return nil
	}
	_, err := ops.Person(t.yard).Continue(ctx, t.bead.ID, strings.TrimSpace(handedBack+"\n\n"+note))
	return err
}

// ask reads one line. There is no answer at the end of the input, or once ctx has ended.
func (t *takeover) ask(ctx context.Context, question string) (answer string, answered bool) {
	fmt.Fprint(t.out, question)
	// A read cannot be interrupted, so it runs in a goroutine while this one watches for Ctrl-C.
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := t.answers.ReadString('\n'); err == nil {
			lines <- line
		}
	}()
	select {
	case <-ctx.Done():
	case answer, answered = <-lines:
	}
	if !answered {
		fmt.Fprintln(t.out)
	}
	return strings.TrimSpace(answer), answered
}
