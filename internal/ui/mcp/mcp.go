// Package mcp offers a yard's operations as tools of the Model Context Protocol.
// It turns arguments into operations and results into JSON; no rule lives here.
package mcp

import (
	"cmp"
	"context"
	_ "embed" // for the instructions
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/programs"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

//go:embed instructions.md
var instructions string

// Options say whose tools to offer: those of the run with this Link, or else a person's.
type Options struct {
	Config string // as config.Find takes it
	Link   string
	Phase  bead.Phase
	Bead   string
}

// server holds no yard between calls. An assistant stays open for days, during
// which the config changes and the database may stop.
type server struct {
	Options
	protocol *sdk.Server
}

// Serve answers on stdin and stdout until the client leaves or ctx ends.
func Serve(ctx context.Context, o Options) error {
	var introduction sdk.ServerOptions
	if o.Link == "" {
		introduction.Instructions = instructions
	}
	s := &server{o, sdk.NewServer(&sdk.Implementation{Name: "railyard", Title: "Railyard", Version: programs.Version()}, &introduction)}
	s.offerInspecting()
	s.offerPlanning()
	s.offerSteering()
	s.offerWorking()
	if err := s.protocol.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}

// audience lists who has a tool: a person, or the runs of a phase.
type audience []bead.Phase

const person bead.Phase = ""

var (
	people   = audience{person}
	everyone = slices.Concat(bead.Phases, audience{person, bead.Dispatch, bead.Supervise})
)

// effect is what a tool does to the yard, which tells a client whether to ask its user first.
type effect int

const (
	reads effect = iota
	adds
	changes
)

type tool struct {
	name   string
	effect effect
	offer  audience
	about  string
}

// add offers a tool if it is for this server's audience. Its result is JSON, as with `ry --json`.
func add[In, Out any](s *server, t tool, do func(context.Context, ops.Client, In) (Out, error)) {
	if !slices.Contains(t.offer, s.role()) {
		return
	}
	hints := &sdk.ToolAnnotations{ReadOnlyHint: t.effect == reads, DestructiveHint: new(t.effect == changes), OpenWorldHint: new(false)}
	handle := func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		c, hangUp, err := s.client(ctx)
		if err != nil {
			return nil, nil, err
		}
		defer hangUp()
		out, err := do(ctx, c, in)
		if err != nil {
			return nil, nil, err
		}
		text, err := json.Marshal(out)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}}, nil, err
	}
	sdk.AddTool(s.protocol, &sdk.Tool{Name: t.name, Description: t.about, Annotations: hints}, handle)
}

// role returns whose tools to offer. Inside a run it is never the person, even if only the run's link folder was passed on.
func (s *server) role() bead.Phase {
	if s.Link == "" {
		return person
	}
	return cmp.Or(s.Phase, bead.Implement)
}

func (s *server) client(ctx context.Context) (c ops.Client, hangUp func(), err error) {
	if s.Link != "" {
		return ops.Client{Link: s.Link}, func() {}, nil
	}
	y, err := yard.LocateLeniently(ctx, s.Config)
	if err != nil {
		return c, nil, err
	}
	if within(y.State.Path()) {
		err = errors.New("`ry mcp` was started in one of the yard's workspaces without RY_LINK; have the client pass on RY_LINK, RY_PHASE and RY_BEAD, or start it in your own checkout")
	} else {
		err = y.Connect(ctx)
	}
	if err != nil {
		y.Close()
		return c, nil, err
	}
	return ops.Client{Service: ops.Person(y)}, y.Close, nil
}

// within reports whether the working directory lies in dir. Codex hides a run's
// variables from its MCP servers, and its agent must not pass for a person.
func within(dir string) bool {
	outer, _ := os.Stat(dir)
	for at, _ := os.Getwd(); at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}

// named is the argument of a tool about one bead.
type named struct {
	ID string `json:"id" jsonschema:"a bead's id, such as be-a1b2c, or a unique prefix of it"`
}
