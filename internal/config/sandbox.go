package config

import "strings"

// SandboxPaths changes what the sandbox shows. Once loaded, every path is absolute.
type SandboxPaths struct {
	Write []string `json:"write,omitzero"`
	Read  []string `json:"read,omitzero"` // of what it would hide
	Hide  []string `json:"hide,omitzero"`
}

// sandboxPaths also makes them absolute.
func (k *checker) sandboxPaths() {
	expand := func(key string, paths []string) {
		for i, path := range paths {
			var err error
			paths[i], err = absolute(strings.TrimSpace(path), k.Dir())
			if err != nil || path == "" || strings.ContainsAny(path, "$*") {
				k.fail(k.root.Key("sandbox_paths").Key(key).Index(i), "cannot expand the path %.100q; write it in full or from ~/, without variables or patterns", path)
			}
		}
	}
	expand("write", k.SandboxPaths.Write)
	expand("read", k.SandboxPaths.Read)
	expand("hide", k.SandboxPaths.Hide)
}
