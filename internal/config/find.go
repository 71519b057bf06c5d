package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"railyard/internal/config/yamlfile"
)

// FileName is the config's usual name.
const FileName = "railyard.yaml"

// Find returns the absolute path of the config: explicit if given, else
// RY_CONFIG, else the nearest one from the working directory upward. A folder
// stands for the config in it.
func Find(explicit string) (string, error) {
	named := cmp.Or(explicit, os.Getenv("RY_CONFIG"))
	start, err := absolute(named, "")
	if err != nil {
		return "", &yamlfile.Error{Msg: fmt.Sprintf("cannot look for %s: %v; give --config an absolute path", FileName, err)}
	}
	if named != "" {
		if isFile(start) {
			return start, nil
		}
		if path := findIn(start); path != "" {
			return path, nil
		}
		return "", &yamlfile.Error{File: named, Msg: "no config is there; check --config and RY_CONFIG, or run `ry init`"}
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if path := findIn(dir); path != "" {
			return path, nil
		}
		if dir == filepath.Dir(dir) {
			return "", &yamlfile.Error{Msg: fmt.Sprintf("no %s in %s or any folder above it; run `ry init` in your repository, or name one with --config", FileName, start)}
		}
	}
}

func findIn(dir string) string {
	for _, name := range []string{FileName, "railyard.yml"} {
		if path := filepath.Join(dir, name); isFile(path) {
			return path
		}
	}
	if path := filepath.Join(dir, "config.yaml"); isFile(path) && isYard(path) {
		return path
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// isYard tells a yard's config.yaml from another program's. One that does not
// parse is judged by its text, so that its fault is reported and not passed over.
func isYard(path string) bool {
	data, err := readFile(path)
	if err != nil {
		return false
	}
	root, err := yamlfile.Parse(path, data, fileLimits)
	if err != nil {
		text := "\n" + string(data)
		return strings.Contains(text, "\nowner:") && strings.Contains(text, "\ntracks:")
	}
	return root.Key("owner").Present() && root.Key("tracks").Present()
}

// absolute expands a leading ~ and resolves path from dir, or from the working
// directory when dir is "".
func absolute(path, dir string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}
