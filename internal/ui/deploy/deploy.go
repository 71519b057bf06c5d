// Package deploy writes the files that run a yard in containers.
package deploy

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"railyard/internal/agent"
	"railyard/internal/config"
	"railyard/internal/config/yamlfile"
	"railyard/internal/git/repo"
	"railyard/internal/rules/bead"
)

//go:embed files
var templates embed.FS

// stamp starts every file that rendering may replace.
const stamp = "# Written by `ry deploy render`, which replaces it.\n"

// Options say where to write, and what.
type Options struct {
	Dir, Image string
	NoSecrets  bool
}

// Written lists what Write wrote, by paths within Dir.
type Written struct {
	Dir   string   `json:"dir"`
	Image string   `json:"image"`
	Files []string `json:"files"`
}

// Write renders a yard's deployment into a folder. It replaces no file that it did not write, and no secret.
func Write(c *config.Config, o Options) (Written, error) {
	files, err := render(c, o.Image)
	if err != nil {
		return Written{}, err
	}
	w := Written{Dir: o.Dir, Image: o.Image, Files: slices.Sorted(maps.Keys(files))}
	for _, name := range w.Files {
		path := filepath.Join(o.Dir, name)
		if old, err := os.ReadFile(path); err == nil && filepath.Ext(name) != ".md" && !strings.HasPrefix(string(old), strings.TrimSpace(stamp)) {
			return w, bead.Invalidf("%s was not written by this command, and would be replaced; choose another --out", path)
		}
	}
	for name, content := range files {
		path := filepath.Join(o.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return w, err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return w, err
		}
	}
	if o.NoSecrets {
		return w, nil
	}
	made, err := makeSecrets(o.Dir)
	w.Files = append(w.Files, made...)
	return w, err
}

func render(c *config.Config, image string) (map[string]string, error) {
	if !regexp.MustCompile(`^\w[\w.:/@-]*$`).MatchString(image) {
		return nil, bead.Invalidf("%q is not the name of an image, such as registry.example.com/railyard:1", image)
	}
	switch {
	case !repo.IsURL(c.Repo), strings.HasPrefix(c.Repo, "file://"):
		return nil, &yamlfile.Error{File: c.Path, Msg: "containers cannot reach a repository at a path of this machine; set `repo` to its URL"}
	case overSSH(c.Repo):
		return nil, &yamlfile.Error{File: c.Path, Msg: "containers get no ssh key, so they cannot reach `repo`; set it to the repository's https URL, and put a token in secrets/git-credentials"}
	case repo.Redact(c.Repo) != c.Repo:
		return nil, &yamlfile.Error{File: c.Path, Msg: "`repo` holds a login, which would be written out; move it to secrets/git-credentials"}
	}
	files, err := configFiles(*c)
	if err != nil {
		return nil, err
	}
	f := newFleet(c, image, slices.Sorted(maps.Keys(files)))
	err = fs.WalkDir(templates, "files", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".tmpl" {
			return err
		}
		var out strings.Builder
		err = template.Must(template.ParseFS(templates, path, "files/pod.part")).Execute(&out, f)
		files[strings.TrimSuffix(strings.TrimPrefix(path, "files/"), ".tmpl")] = stamp + out.String()
		return err
	})
	return files, err
}

// overSSH reports whether git would use ssh for a URL. It does for one without a scheme, such as git@host:path.
func overSSH(url string) bool {
	scheme, _, hasScheme := strings.Cut(url, "://")
	return !hasScheme || strings.Contains(strings.ToLower(scheme), "ssh")
}

// configFiles are the config as the containers need it, and the files that it names.
func configFiles(c config.Config) (map[string]string, error) {
	files := map[string]string{}
	bring := func(path *string, name string) (err error) {
		if *path != "" {
			files["config/"+name], err = yamlfile.TextFile(c.File(*path))
			*path = name
		}
		return err
	}
	servers := map[string]string{}
	for i, path := range c.MCPFiles() {
		listed, err := c.MCPServers(path)
		if err != nil {
			return nil, err
		}
		// JSON has no comments, so the stamp makes the file YAML.
		servers[path] = fmt.Sprintf("mcp-%d.yaml", i+1)
		files["config/"+servers[path]] = stamp + agent.MCPFile(listed) + "\n"
	}
	c.Agent, c.Tracks = withServers(c.Agent, servers), slices.Clone(c.Tracks)
	for i, t := range c.Tracks {
		c.Tracks[i].Agent = withServers(t.Agent, servers)
	}
	c.Roles = maps.Clone(c.Roles)
	for role, settings := range c.Roles {
		for kind, path := range map[string]*string{"persona": &settings.PersonaFile, "prompt": &settings.PromptFile} {
			if err := bring(path, fmt.Sprintf("%s-%s.md", role, kind)); err != nil {
				return nil, err
			}
		}
		settings.Agent = withServers(settings.Agent, servers)
		c.Roles[role] = settings
	}
	c.Dolt = &config.Dolt{Host: doltHost, Port: 3306, Database: c.Database(), User: "root", TLS: true, CAFile: "/secrets/dolt.crt"}
	c.Orchestrator, c.Cluster = config.Kubernetes, config.Cluster{Namespace: c.Namespace()}
	if names := c.SecretNames(); len(names) > 0 {
		return nil, &yamlfile.Error{File: c.Path, Msg: "containers have no vault to read " + strings.Join(names, ", ") + " from; leave that out, and give variables in secrets/agent.env"}
	}
	text, err := c.YAML()
	files["config/"+config.FileName] = stamp + string(text)
	return files, err
}

// withServers gives an agent and its fallbacks the new names of their files of MCP servers.
func withServers(a config.Agent, renamed map[string]string) config.Agent {
	a.MCPConfig, a.Fallback = cmp.Or(renamed[a.MCPConfig], a.MCPConfig), slices.Clone(a.Fallback)
	for i, fallback := range a.Fallback {
		a.Fallback[i] = withServers(fallback, renamed)
	}
	return a
}
