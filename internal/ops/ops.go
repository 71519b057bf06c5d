// Package ops holds the operations that every surface offers, and what an agent may do with them.
//
// An Op can be called by a person or from inside a run. The other methods of
// Desk are for people only: a run has no way to reach them.
package ops

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"railyard/internal/bead"
	"railyard/internal/link"
	"railyard/internal/store"
	"railyard/internal/yard"
)

// Desk performs operations on a yard, for a person or within one run's scope.
type Desk struct {
	Yard  *yard.Yard
	Store *store.Store
	Scope *Scope // nil for a person
}

// Person returns the desk of a person, who may do everything.
func Person(y *yard.Yard) *Desk { return &Desk{Yard: y, Store: y.Store} }

// Client is where a call goes: to a desk in this process, or else through a run's link.
type Client struct {
	Desk *Desk
	Link string
}

// Op is an operation that a run may ask for too.
type Op[In, Out any] struct {
	name string
	do   func(*Desk, context.Context, In) (Out, error)
}

// None is the input of an operation that takes none.
type None struct{}

var byName = map[string]func(*Desk, context.Context, json.RawMessage) (json.RawMessage, error){}

func define[In, Out any](name string, do func(*Desk, context.Context, In) (Out, error)) Op[In, Out] {
	byName[name] = func(d *Desk, ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := json.Unmarshal(args, &in); err != nil {
			return nil, err
		}
		out, err := do(d, ctx, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
	return Op[In, Out]{name, do}
}

// Call performs the operation. A bead.Invalid is still one after it has crossed the link.
func (o Op[In, Out]) Call(ctx context.Context, c Client, in In) (out Out, err error) {
	if c.Desk != nil {
		return o.do(c.Desk, ctx, in)
	}
	args, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	reply, err := link.Call(ctx, c.Link, link.Request{Op: o.name, Args: args})
	switch {
	case err != nil:
		return out, err
	case reply.Invalid:
		return out, bead.Invalid(reply.Error)
	case reply.Error != "":
		return out, errors.New(reply.Error)
	}
	return out, json.Unmarshal(reply.Result, &out)
}

// Answer performs a request that came through a run's link.
func (d *Desk) Answer(ctx context.Context, request link.Request) link.Reply {
	do, known := byName[request.Op]
	if !known {
		return link.Reply{Error: fmt.Sprintf("this run does not know the operation %q; `ry` and the yard are of different builds", request.Op)}
	}
	// The agent carries on through an outage: its call waits for the database to return.
	if err := yard.Persist(ctx, func() error { _, err := d.Store.Seq(ctx); return err }); err != nil {
		return link.Reply{Error: err.Error()}
	}
	result, err := do(d, ctx, request.Args)
	if err != nil {
		return link.Reply{Error: err.Error(), Invalid: errors.As(err, new(bead.Invalid))}
	}
	return link.Reply{Result: result}
}

// The operations that a run may ask for.
var (
	Show     = define("bead.show", (*Desk).show)
	List     = define("bead.list", (*Desk).list)
	Ready    = define("bead.ready", (*Desk).ready)
	Children = define("bead.children", (*Desk).children)
	Links    = define("bead.links", (*Desk).links)
	Why      = define("bead.why", (*Desk).why)
	Create   = define("bead.create", (*Desk).create)
	Update   = define("bead.update", (*Desk).update)
	Depend   = define("bead.depend", (*Desk).depend)
	Drafts   = define("bead.drafts", (*Desk).drafts)
	Publish  = define("bead.publish", (*Desk).publish)
	Retry    = define("bead.retry", (*Desk).retry)
	Complete = define("complete", (*Desk).complete)
	Progress = define("progress", (*Desk).progress)
	Diff     = define("bead.diff", (*Desk).diff)
	DocPut   = define("doc.put", (*Desk).docPut)
	DocShow  = define("doc.show", (*Desk).docShow)
	DocList  = define("doc.list", (*Desk).docList)
	Steps    = define("step.list", (*Desk).steps)
	StepSet  = define("step.set", (*Desk).stepSet)
	Say      = define("say", (*Desk).say)
	Send     = define("message.send", (*Desk).send)
	Ack      = define("message.ack", (*Desk).ack)
	Thread   = define("message.thread", (*Desk).thread)
	Inbox    = define("inbox", (*Desk).inbox)
	Status   = define("status", (*Desk).status)
	Runs     = define("runs", (*Desk).runsWithPrompts)
	Logs     = define("logs", (*Desk).logs)
)
