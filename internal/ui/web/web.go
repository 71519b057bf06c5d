// Package web serves a yard's dashboard, its JSON API and its metrics. Pages are
// rendered here, and change the yard only through the API. No rule lives here.
package web

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"strconv"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
	"railyard/internal/yard/statedir"
)

// Loopback is where the server listens unless it is told otherwise.
const Loopback = "127.0.0.1"

// Options say where to serve.
type Options struct {
	Host string // 127.0.0.1, or in a container 0.0.0.0
	Port uint16 // 0 takes a free one
	// AnyPort tries the yard's own port in place of Port, and then a free one.
	AnyPort   bool
	Listening func(statedir.Dashboard)
}

// server answers one yard's requests.
type server struct {
	service  *ops.Service
	client   ops.Client
	token    string
	pages    pages
	polls    poller
	sizes    ops.Sizes
	planner  *planner
	receipts *receipts
}

// Serve listens until ctx ends.
func Serve(ctx context.Context, y *yard.Yard, o Options) error {
	token, err := y.State.WebToken()
	if err != nil {
		return err
	}
	service := ops.Person(y)
	s := &server{service: service, client: ops.Client{Service: service}, token: token, pages: parsePages()}
	s.polls = poller{ctx: ctx, feed: service.Feed(), read: s.following}
	s.planner, s.receipts = newPlanner(ctx), &receipts{dir: y.State.Path("requests")}
	defer s.planner.Stop()
	listener, err := listen(y, o)
	if err != nil {
		return err
	}
	defer listener.Close()
	dashboard := statedir.Dashboard{URL: fmt.Sprintf("http://%s:%d", Loopback, listener.Addr().(*net.TCPAddr).Port), Token: token}
	withdraw, err := y.State.Announce(dashboard.URL)
	if err != nil {
		return err
	}
	defer withdraw()
	o.Listening(dashboard)

	// There is no limit on writing, since a stream stays open for as long as its page.
	httpServer := &http.Server{
		Handler: s.handler(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = httpServer.Close() })()
	if err := httpServer.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func listen(y *yard.Yard, o Options) (net.Listener, error) {
	if o.Host != Loopback && o.Host != net.IPv4zero.String() {
		return nil, bead.Invalidf("--host takes %s, or in a container %s; from another machine, use an SSH tunnel", Loopback, net.IPv4zero)
	}
	on := func(port uint16) (net.Listener, error) {
		return net.Listen("tcp4", net.JoinHostPort(o.Host, strconv.Itoa(int(port))))
	}
	if o.AnyPort {
		if listener, err := on(ownPort(y.State.ID)); err == nil {
			return listener, nil
		}
	}
	listener, err := on(o.Port)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port, or leave it out", err)
	}
	return listener, nil
}

// ownPort is the same at each start, so that bookmarks and open tabs keep working.
// It lies below the ports that systems hand out for outgoing connections.
func ownPort(yardID string) uint16 { return uint16(20000 + crc32.ChecksumIEEE([]byte(yardID))%10000) }

const healthRoute = "GET /healthz"

// routes maps patterns to their handlers.
type routes map[string]http.HandlerFunc

func (s *server) handler() http.Handler {
	private := http.NewServeMux()
	for _, table := range []routes{s.pageRoutes(), s.apiRoutes()} {
		for pattern, handle := range table {
			private.Handle(pattern, handle)
		}
	}
	private.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w, r, http.StatusNotFound, fmt.Sprintf("there is no route for %s %s", r.Method, r.URL.Path))
	})
	all := http.NewServeMux()
	all.Handle("GET /static/", staticFiles())
	all.HandleFunc(healthRoute, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	all.Handle("/", s.signedIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.service.Yard.Settings.Reload()
		private.ServeHTTP(w, r)
	})))
	return s.guarded(all)
}
