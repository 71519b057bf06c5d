package yamlfile

import "io"

// ReadText is the first half of [Read], for a file that may be in another
// format: it returns UTF-8 with \n for every line end.
func ReadText(name string, r io.Reader, limits Limits) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limits.bytes())+1))
	if err != nil {
		return "", Unreadable(name, err)
	}
	src, err := newSource(name, data, limits)
	return string(src.text), err
}

func newSource(name string, data []byte, limits Limits) (*source, error) {
	src := &source{name: name, limits: limits}
	if len(data) > limits.bytes() {
		return src, src.errorf(0, "the file is larger than the limit of %d MB; shorten or split it", limits.MB)
	}
	return src, src.setText(data)
}
