// Package ops holds the operations that every surface offers, and what an agent may do with them.
//
// An Op can be called by a person or from inside a run. The other methods of
// Service are for people only: a run has no way to reach them.
package ops

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"railyard/internal/agent/agentrpc"
	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard"
)

// Service performs operations on a yard, for a person or within one run's rights.
type Service struct {
	Yard   *yard.Yard
	store  *store.Store
	Rights *Rights // nil for a person
}

// Person returns a service that acts for a person, who may do everything.
func Person(y *yard.Yard) *Service { return &Service{Yard: y, store: y.Store} }

// For returns a service for one of the yard's own processes, which writes through s. rights is nil unless the service
// acts for a run.
func For(y *yard.Yard, s *store.Store, rights *Rights) *Service {
	return &Service{Yard: y, store: s, Rights: rights}
}

// Client is where a call goes: to a Service in this process, or else over a run's agentrpc connection.
type Client struct {
	Service *Service
	Link    string
}

// Op is an operation that a run may ask for too.
type Op[In, Out any] struct {
	name string
	do   func(*Service, context.Context, In) (Out, error)
}

// None is the input of an operation that takes none.
type None struct{}

var byName = map[string]func(*Service, context.Context, json.RawMessage) (json.RawMessage, error){}

func define[In, Out any](name string, do func(*Service, context.Context, In) (Out, error)) Op[In, Out] {
	byName[name] = func(d *Service, ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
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

// Call performs the operation. A bead.Invalid error keeps its type when it comes back over agentrpc.
func (o Op[In, Out]) Call(ctx context.Context, c Client, in In) (out Out, err error) {
	if c.Service != nil {
		return o.do(c.Service, ctx, in)
	}
	args, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	reply, err := agentrpc.Call(ctx, c.Link, agentrpc.Request{Op: o.name, Args: args})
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

// Answer performs a request that a run sent over agentrpc.
func (d *Service) Answer(ctx context.Context, request agentrpc.Request) agentrpc.Reply {
	do, known := byName[request.Op]
	if !known {
		return agentrpc.Reply{Error: fmt.Sprintf("this run does not know the operation %q; `ry` and the yard are of different builds", request.Op)}
	}
	// The agent carries on through an outage: its call waits for the database to return.
	if err := store.RetryWhileUnavailable(ctx, func() error { _, err := d.store.Seq(ctx); return err }); err != nil {
		return agentrpc.Reply{Error: err.Error()}
	}
	result, err := do(d, ctx, request.Args)
	if err != nil {
		return agentrpc.Reply{Error: err.Error(), Invalid: errors.As(err, new(bead.Invalid))}
	}
	return agentrpc.Reply{Result: result}
}

// The operations that a run may ask for.
var (
	Show     = define("bead.show", (*Service).show)
	List     = define("bead.list", (*Service).list)
	Ready    = define("bead.ready", (*Service).ready)
	Children = define("bead.children", (*Service).children)
	Links    = define("bead.links", (*Service).links)
	Why      = define("bead.why", (*Service).why)
	Create   = define("bead.create", (*Service).create)
	Update   = define("bead.update", (*Service).update)
	Depend   = define("bead.depend", (*Service).depend)
	Drafts   = define("bead.drafts", (*Service).drafts)
	Publish  = define("bead.publish", (*Service).publish)
	Retry    = define("bead.retry", (*Service).retry)
	Complete = define("complete", (*Service).complete)
	Progress = define("progress", (*Service).progress)
	Diff     = define("bead.diff", (*Service).diff)
	Since    = define("bead.since", (*Service).diffSinceReview)
	DocPut   = define("doc.put", (*Service).docPut)
	DocShow  = define("doc.show", (*Service).docShow)
	DocList  = define("doc.list", (*Service).docList)
	Steps    = define("step.list", (*Service).steps)
	StepSet  = define("step.set", (*Service).stepSet)
	Say      = define("say", (*Service).say)
	Send     = define("message.send", (*Service).send)
	Ack      = define("message.ack", (*Service).ack)
	Thread   = define("message.thread", (*Service).thread)
	Inbox    = define("inbox", (*Service).inbox)
	Status   = define("status", (*Service).status)
	Runs     = define("runs", (*Service).runsWithPrompts)
	Logs     = define("logs", (*Service).logs)
	TestLog  = define("logs.tests", (*Service).testLog)
)
