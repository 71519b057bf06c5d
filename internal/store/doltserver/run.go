//go:build gms_pure_go

// Package doltserver runs Dolt's SQL server inside ry-dolt. It is the only
// importer of Dolt. Package embedded describes the folder and is the client side.
package doltserver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"gopkg.in/natefinch/lumberjack.v2"

	"railyard/internal/store/embedded"
)

// Options says where to serve, and for how long.
type Options struct {
	embedded.Server
	// Idle is how long to stay up with no client connected; 0 is for ever.
	Idle time.Duration
	// TLSCert and TLSKey are PEM files. With them, connections in the clear are refused.
	TLSCert, TLSKey string
	// NoTLS allows serving beyond loopback without them.
	NoTLS bool
}

// Run serves until ctx ends, the server has been idle, or its folder is
// removed. Dolt keeps its settings in globals, so a process runs one at a time.
func Run(ctx context.Context, opts Options) error {
	host, exposed, err := opts.address()
	if err != nil {
		return err
	}
	if opts.TLSCert != "" {
		if _, err := tls.LoadX509KeyPair(opts.TLSCert, opts.TLSKey); err != nil {
			return fmt.Errorf("load --tls-cert and --tls-key: %w", err)
		}
	}
	opts.Dir, err = filepath.Abs(opts.Dir)
	if err != nil {
		return err
	}
	hold, err := opts.Hold()
	if err != nil {
		return err
	}
	defer hold.Release()
	// Other machines know only the password that was given, so it replaces any stored one.
	if exposed {
		if err := hold.ForgetPassword(); err != nil {
			return err
		}
	}

	logFile := &lumberjack.Logger{Filename: opts.LogFile(), MaxSize: 5, MaxBackups: 2}
	defer logFile.Close()
	s := &server{
		opts: opts,
		hold: hold,
		info: embedded.Info{Host: host, User: cmp.Or(opts.User, embedded.DefaultUser)},
		log:  newLogger(logFile),
	}
	if err := s.start(ctx, logFile); err != nil {
		s.log.Error("cannot start", zap.Error(err))
		return err
	}
	return s.serve(ctx)
}

// server is one run of Dolt.
type server struct {
	opts    Options
	hold    *embedded.Hold
	info    embedded.Info
	log     *zap.Logger
	clients clients
	stop    func() error
}

// start returns once Dolt is listening.
func (s *server) start(ctx context.Context, doltLog io.Writer) (err error) {
	// Dolt is stopped in order through its controller, never by cancellation.
	ctx = context.WithoutCancel(ctx)
	s.info.Password, err = s.hold.Password()
	if err != nil {
		return err
	}
	if err := isolate(s.opts.Dir, doltLog); err != nil {
		return err
	}
	if err := checkDatabases(ctx, s.opts.DataDir()); err != nil {
		return err
	}
	s.info.Port, err = freePort(s.info.Host, s.opts.Port)
	if err != nil {
		return err
	}
	return s.startDolt(ctx)
}

func (s *server) serve(ctx context.Context) error {
	if err := s.hold.Announce(embedded.Serving, s.info); err != nil {
		return errors.Join(err, s.stop())
	}
	s.log.Info("serving", zap.String("host", s.info.Host), zap.Int("port", s.info.Port))
	why := s.watch(ctx)
	if why == removed {
		// Closing a database writes to its path, which may be a new server's by now.
		return nil
	}
	s.log.Info("stopping", zap.String("reason", string(why)))
	if err := s.stop(); err != nil {
		return err
	}
	return sealDatabases(s.opts.DataDir())
}

func newLogger(w io.Writer) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime = zapcore.ISO8601TimeEncoder
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(format), zapcore.AddSync(w), zap.InfoLevel))
}
