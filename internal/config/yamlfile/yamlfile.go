// Package yamlfile reads the YAML and JSON files that people type.
//
// It is lenient about spelling that has one meaning (encodings, line ends, the
// letter case of keys, a lone value for a list) and strict about the rest. Every
// fault is an [*Error] with the file, the line and the likely fix.
//
// Structs name their keys in json tags, so one set of tags serves reading,
// [Marshal] and encoding/json.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

const (
	maxDepth  = 32
	maxKeys   = 1000
	maxValues = 4_000_000 // each costs some 200 bytes once parsed
)

// Limits bounds what a file may cost to read.
type Limits struct {
	MB    int // size of the file, and also of what its aliases expand to
	Items int // length of any one list
}

func (l Limits) bytes() int { return l.MB << 20 }

// Error is a fault in a file, which its author can put right.
type Error struct {
	File string // "" when the fault is that there is no file
	Line int    // 0 when the fault is in the file as a whole
	Msg  string
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Msg
	}
	return where(e.File, e.Line) + ": " + e.Msg
}

// Unreadable reports that the named file could not be opened or read.
func Unreadable(name string, cause error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	return &Error{File: name, Msg: fmt.Sprintf("cannot read it: %v; check the path and its permissions", cause)}
}

func where(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Read is [Parse] for a stream. It stops reading just past the size limit.
func Read(name string, r io.Reader, limits Limits) (Value, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limits.bytes())+1))
	if err != nil {
		return Value{}, Unreadable(name, err)
	}
	return Parse(name, data, limits)
}

// Parse returns the one document in data, with aliases and merge keys resolved.
// The value of an empty file is not [Value.Present].
func Parse(name string, data []byte, limits Limits) (Value, error) {
	src, err := newSource(name, data, limits)
	if err != nil {
		return Value{}, err
	}
	root, err := src.parse()
	if err != nil || root == nil {
		return Value{file: name}, err
	}
	root, err = src.resolve(root)
	if err != nil {
		return Value{}, err
	}
	return Value{file: name, node: root, line: root.Line}, nil
}

// source is a file on its way to becoming a tree.
type source struct {
	name   string
	text   []byte // UTF-8, with \n for every line end
	limits Limits
}

func (s *source) errorf(line int, format string, args ...any) error {
	return &Error{File: s.name, Line: line, Msg: fmt.Sprintf(format, args...)}
}

func (s *source) tooDeep(line int) error {
	return s.errorf(line, "values are nested deeper than the limit of %d levels; flatten them", maxDepth)
}

func (s *source) tooLong(line int) error {
	return s.errorf(line, "the list is longer than the limit of %d entries; shorten or split it", s.limits.Items)
}

func (s *source) tooMany() error {
	return s.errorf(0, "the file has more than the limit of %d lines and values; split it", maxValues)
}
