package yamlfile

import (
	"bytes"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var newline = []byte("\n")

// maxTextBytes bounds a file of prose, which ends up in a prompt.
const maxTextBytes = 1 << 20

// Text reads prose, however it was saved, as UTF-8 with \n for every line end.
func Text(name string, r io.Reader) (string, error) {
	src := &source{name: name}
	// UTF-16 takes two bytes for what UTF-8 says in one.
	data, err := io.ReadAll(io.LimitReader(r, 2*maxTextBytes+4))
	if err != nil {
		return "", Unreadable(name, err)
	}
	if err = src.setText(data); len(src.text) > maxTextBytes {
		err = src.errorf(0, "the text is larger than the limit of 1 MB; shorten it, or put it in a file in the repository and name that")
	}
	return string(src.text), err
}

// TextFile is Text for the file at path.
func TextFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", Unreadable(path, err)
	}
	defer f.Close()
	return Text(path, f)
}

// setText undoes what editors and shells do to a file when they save it.
func (s *source) setText(data []byte) error {
	if order, ok := utf16Order(data); ok {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 != 0 {
			return s.errorf(0, "the file is broken UTF-16; save it as UTF-8")
		}
		data = text
	}
	data = bytes.TrimLeft(data, "\ufeff")
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), newline)
		data = bytes.ReplaceAll(data, []byte("\r"), newline)
	}
	s.text = data
	if !utf8.Valid(data) {
		return s.errorf(s.lineAt(firstInvalid(data)), "this line is not valid UTF-8; save the file as UTF-8")
	}
	return nil
}

// utf16Order recognises UTF-16 by its byte order mark, or else by the zero half
// of the ASCII character that YAML and JSON start with.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(data) < 2:
		return order, false
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}

func firstInvalid(data []byte) (offset int) {
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

func (s *source) lineAt(offset int) int {
	return 1 + bytes.Count(s.text[:offset], newline)
}
