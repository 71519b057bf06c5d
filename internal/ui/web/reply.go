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

// post makes a change from the id in the path and a JSON body, which may be left out. A change that has a key is made once.
func post[In, Out any](s *server, change func(ctx context.Context, id string, in In) (Out, error)) http.HandlerFunc {
	return get(s, func(r *http.Request) (json.RawMessage, error) {
		in, err := decode[In](r.Body)
		if err != nil {
			return nil, err
		}
		carryOut := func(ctx context.Context) (json.RawMessage, error) {
			out, err := change(ctx, r.PathValue("id"), in)
			if err != nil {
				return nil, err
			}
			return json.Marshal(neverNull(out))
		}
		key := r.Header.Get(keyHeader)
		if key == "" {
			return carryOut(r.Context())
		}
		body, _ := json.Marshal(in)
		return s.receipts.once(r.Context(), key, append([]byte(r.URL.Path), body...), carryOut)
	})
}

func decode[In any](body io.Reader) (in In, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&in); {
	case errors.As(err, new(*http.MaxBytesError)):
		return in, fmt.Errorf("%w; the limit is %d MB", err, maxBody>>20)
	case err != nil && !errors.Is(err, io.EOF):
		return in, bead.Invalidf("the body is not what /api/openapi.yaml describes: %v", err)
	case decoder.More():
		return in, bead.Invalid("the body holds more than one JSON value; send a request for each")
	}
	return in, nil
}

// neverNull has a list without items written as [].
func neverNull(v any) any {
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice && list.IsNil() {
		return []struct{}{}
	}
	return v
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(neverNull(v)) // only a client that has left makes this fail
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
	Status     int    `json:"-"`
	Error      string `json:"error"`
	WrongToken bool   `json:"-"`
}

func (s *server) refuse(w http.ResponseWriter, r *http.Request, status int, why string) {
	s.explain(w, r, problem{Status: status, Error: why})
}

// explain answers a browser that wants a page with one, and all others with JSON.
func (s *server) explain(w http.ResponseWriter, r *http.Request, p problem) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		s.pages.write(w, p.Status, "problem", "problem", p)
		return
	}
	writeJSON(w, p.Status, p)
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
