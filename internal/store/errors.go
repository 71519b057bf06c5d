package store

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/go-sql-driver/mysql"
)

// Errors that callers act on.
var (
	ErrClaimLost = errors.New("this run no longer holds its bead: it was reassigned, blocked or cancelled, or the run has ended")
	ErrDeposed   = errors.New("another yardmaster has taken over this yard")
	ErrDead      = errors.New("this engine was declared dead, and its bead was given back")
	ErrNotDolt   = errors.New("the server is not Dolt; point `dolt:` at a Dolt server, or remove the section to use the embedded one")
	ErrDenied    = errors.New("the database refused the login; check `dolt.user` and RY_DOLT_PASSWORD")
	ErrNotFound  = errors.New("not found")
)

// MySQL error numbers.
const (
	codeDenied     = 1045
	codeNoDatabase = 1049
	codeNoTable    = 1146
	codeConflict   = 1213
)

// Unavailable means that the database did not answer. Trying again may work.
type Unavailable struct{ Cause error }

func (e *Unavailable) Error() string {
	return "the database does not answer (" + e.Cause.Error() + "); check that it is running and not frozen, or run `ry doctor`"
}

func (e *Unavailable) Unwrap() error { return e.Cause }

// IsUnavailable reports whether an error means that the database did not answer.
func IsUnavailable(err error) bool {
	var u *Unavailable
	return errors.As(err, &u)
}

// explain turns the driver's errors into ones that a person can act on.
func explain(err error) error {
	var op *net.OpError
	var distrust *tls.CertificateVerificationError
	switch {
	case err == nil || IsUnavailable(err):
		return err
	case hasCode(err, codeDenied):
		return ErrDenied
	case errors.Is(err, mysql.ErrNoTLS):
		return errors.New("the server offers no TLS; give it a certificate, or set `dolt.tls: false` to send the password and all work in the clear")
	case errors.As(err, &distrust):
		return fmt.Errorf("the server's certificate is not trusted (%w); check `dolt.host` and `dolt.ca_file`", distrust.Err)
	case errors.Is(err, mysql.ErrInvalidConn), errors.Is(err, driver.ErrBadConn), errors.Is(err, io.EOF), errors.As(err, &op):
		return &Unavailable{errors.New("the connection timed out or was lost")}
	}
	return err
}

func hasCode(err error, code uint16) bool {
	var e *mysql.MySQLError
	return errors.As(err, &e) && e.Number == code
}

// RetryWhileUnavailable repeats a step for as long as it fails because the database is unavailable.
func RetryWhileUnavailable(ctx context.Context, step func() error) error {
	for {
		err := step()
		if !IsUnavailable(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(500 * time.Millisecond):
		}
	}
}
