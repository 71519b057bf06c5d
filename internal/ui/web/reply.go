package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"railyard/internal/rules/bead"
	"railyard/internal/store"
	"railyard/internal/yard/ops"
)

// get answers with what a function reads, as JSON.
func get[Out any](s *server, read func(*http.Request) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		out, err := read(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		writeJSON(w, http.StatusOK, out)
	}
}

// byID answers with an operation's result for the id in the path.
func byID[Out any](s *server, op ops.Op[string, Out]) http.HandlerFunc {
	return get(s, func(r *http.Request) (Out, error) { return op.Call(r.Context(), s.client, r.PathValue("id")) })
}

// post makes a change from the id in the path and a JSON body, which may be left out.
func post[In, Out any](s *server, change func(ctx context.Context, id string, in In) (Out, error)) http.HandlerFunc {
	return get(s, func(r *http.Request) (out Out, err error) {
		var in In
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		switch err := decoder.Decode(&in); {
		case errors.As(err, new(*http.MaxBytesError)):
			return out, fmt.Errorf("%w; the limit is %d MB", err, maxBody>>20)
		case err != nil && !errors.Is(err, io.EOF):
			return out, bead.Invalidf("the body is not what /api/openapi.yaml describes: %v", err)
		case decoder.More():
			return out, bead.Invalid("the body holds more than one JSON value; send a request for each")
		}
		return change(r.Context(), r.PathValue("id"), in)
	})
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice && list.IsNil() {
		v = []struct{}{}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // only a client that has left makes this fail
}

// fail is the one place where an error becomes a status.
func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusConflict
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		status = http.StatusRequestEntityTooLarge
	case errors.As(err, new(bead.Invalid)):
		status = http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound):
		status = http.StatusNotFound
	case store.IsUnavailable(err):
		status = http.StatusServiceUnavailable
	}
	s.refuse(w, r, status, err.Error())
}

// problem is the body of every refusal.
type problem struct {
	Status int    `json:"-"`
	Error  string `json:"error"`
}

// refuse answers a browser that wants a page with one, and all others with JSON.
func (s *server) refuse(w http.ResponseWriter, r *http.Request, status int, why string) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		s.pages.write(w, status, "problem", "problem", problem{status, why})
		return
	}
	writeJSON(w, status, problem{status, why})
}

// number reads a parameter that counts something. An empty one is the fallback.
func number(name, text string, fallback int64) (int64, error) {
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, bead.Invalidf("%s takes a whole number from 0 up, not %q", name, text)
	}
	return n, nil
}

// maxLimit is the most rows in one answer.
const maxLimit = 1000

// limit reads how many rows are wanted.
func limit(r *http.Request, fallback int64) (int, error) {
	n, err := number("limit", r.FormValue("limit"), fallback)
	if err != nil || n < 1 || n > maxLimit {
		return 0, bead.Invalidf("limit takes 1 to %d; `before` gets the next rows", maxLimit)
	}
	return int(n), nil
}
