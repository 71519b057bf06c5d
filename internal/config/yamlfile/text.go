package yamlfile

import (
	"bytes"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	err = src.setText(data)
	if len(src.text) > maxTextBytes {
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
	data, _, err := transform.Bytes(unicode.BOMOverride(withoutMark(data)), data)
	if err != nil {
		return s.errorf(0, "the file cannot be decoded (%v); save it as UTF-8", err)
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

// withoutMark is the decoder for a file that has no byte order mark. YAML's specification
// tells UTF-16 by the zero half of the first character, which is always ASCII.
func withoutMark(data []byte) transform.Transformer {
	switch bytes.IndexByte(data[:min(len(data), 2)], 0) {
	case 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	case 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.Nop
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
