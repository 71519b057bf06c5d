package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"railyard/internal/config/yamlfile"
)

// parsedFlag is a flag that is checked as it is read, so that bad usage starts no database.
type parsedFlag struct {
	text string
	set  func(string) error
}

func (f *parsedFlag) String() string { return f.text }
func (f *parsedFlag) Type() string   { return "string" }

func (f *parsedFlag) Set(text string) error {
	f.text = text
	return f.set(text)
}

// parsed is a flag whose text parse turns into the value at target.
func parsed[T any](target *T, parse func(string) (T, error)) *parsedFlag {
	return &parsedFlag{set: func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}
}

// or gives the flag a default, which must parse.
func (f *parsedFlag) or(text string) *parsedFlag {
	_ = f.Set(text)
	return f
}

// given is a flag that leaves target nil unless it is used.
func given[T any](target **T, parse func(string) (T, error)) *parsedFlag {
	return parsed(target, func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	})
}

// repeated is a flag that may be given several times, and takes commas.
func repeated[T any](target *[]T, parse func(string) (T, error)) *parsedFlag {
	return &parsedFlag{set: func(text string) error {
		for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
			value, err := parse(item)
			if err != nil {
				return err
			}
			*target = append(*target, value)
		}
		return nil
	}}
}

func verbatim(text string) (string, error) { return text, nil }

func atLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("it takes a whole number of %d or more", least)
		}
		return n, nil
	}
}

// textOrStdin reads stdin in place of "-".
func textOrStdin(text string) (string, error) {
	if text == "-" {
		return textOfFile(text)
	}
	return text, nil
}

func textOfFile(path string) (string, error) {
	if path == "-" {
		return yamlfile.Text("stdin", os.Stdin)
	}
	return yamlfile.TextFile(path)
}

// openInput opens a file, or stdin for "-".
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}

// longText adds --NAME and --NAME-file, for text that may not fit a command line.
func longText(cmd *cobra.Command, name, usage string, flag func(parse func(string) (string, error)) *parsedFlag) {
	cmd.Flags().Var(flag(textOrStdin), name, usage)
	cmd.Flags().Var(flag(textOfFile), name+"-file", "read the "+name+" from a `file` (- is stdin)")
	cmd.MarkFlagsMutuallyExclusive(name, name+"-file")
}

func mandatory(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		_ = cmd.MarkFlagRequired(name)
	}
}
