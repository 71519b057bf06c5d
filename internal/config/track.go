package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"railyard/internal/config/yamlfile"
	"railyard/internal/rules/bead"
	"railyard/internal/sys/suggest"
)

// NoTest is the test command of a track whose work lands untested.
const NoTest = "none"

const (
	defaultSlots = 3
	maxSlots     = 1000
	maxTrackName = 40
)

// Track is an area of the repository, with engines and tests of its own.
type Track struct {
	Name         string        `json:"name"`
	Language     string        `json:"language"`
	FilePatterns []string      `json:"file_patterns"`
	EngineSlots  int           `json:"engine_slots"`
	Conventions  Conventions   `json:"conventions,omitzero"`
	SystemPrompt string        `json:"system_prompt"`
	Dir          string        `json:"dir"` // where Setup and Test run, from the repository's root
	Setup        string        `json:"setup"`
	Check        string        `json:"check"` // a quick command that must pass before a bead joins the merge queue
	Test         string        `json:"test"`
	Results      string        `json:"results"` // a pattern, from Dir, for the JUnit XML files that Test and Retest write
	Retest       string        `json:"retest"`  // runs only the tests in $RY_TESTS
	Preview      string        `json:"preview"` // what `ry try` runs
	Workflow     bead.Workflow `json:"workflow,omitzero"`
	Agent        Agent         `json:"agent,omitzero" yamlfile:"flat"`
}

// Conventions is free-form YAML for the prompt. String returns "" if there is none.
type Conventions = yamlfile.Freeform

// Track returns the track with this name, in any letter case.
func (c *Config) Track(name string) (Track, error) {
	if i := c.trackIndex(name); i >= 0 {
		return c.Tracks[i], nil
	}
	return Track{}, fmt.Errorf("unknown track %q; %s", name, suggest.Hint(name, c.TrackNames()))
}

func (c *Config) trackIndex(name string) int {
	return slices.IndexFunc(c.Tracks, func(t Track) bool { return strings.EqualFold(t.Name, name) })
}

// TrackNames lists the tracks in the file's order.
func (c *Config) TrackNames() []string {
	list := make([]string, len(c.Tracks))
	for i, t := range c.Tracks {
		list[i] = t.Name
	}
	return list
}

// Slots returns the sum of all tracks' engine slots.
func (c *Config) Slots() (sum int) {
	for _, t := range c.Tracks {
		sum += t.EngineSlots
	}
	return sum
}

// TracksFor returns, in the file's order, the tracks whose tests a change must
// pass: own and each one whose patterns match one of paths. A path that matches
// none could break anything, so it selects them all.
func (c *Config) TracksFor(own string, paths []string) []Track {
	touched := make([]bool, len(c.Tracks))
	for _, p := range paths {
		matched := false
		for i, t := range c.Tracks {
			if matchAny(t.FilePatterns, p) {
				touched[i], matched = true, true
			}
		}
		if !matched {
			return slices.Clone(c.Tracks)
		}
	}
	var tracks []Track
	for i, t := range c.Tracks {
		if touched[i] || strings.EqualFold(t.Name, own) {
			tracks = append(tracks, t)
		}
	}
	return tracks
}

func (t *Track) fillDefaults(at yamlfile.Value) {
	trim(&t.Name, &t.Language, &t.Dir, &t.Setup, &t.Check, &t.Preview, &t.Test, &t.Results, &t.Retest, &t.Agent.Model)
	t.Dir = path.Clean(t.Dir)
	t.Test = cmp.Or(t.Test, defaultTest(t.Language))
	if strings.EqualFold(t.Test, NoTest) {
		t.Test = NoTest
	}
	if t.FilePatterns == nil {
		t.FilePatterns = []string{}
	}
	if !at.Key("engine_slots").Present() {
		t.EngineSlots = defaultSlots
	}
}

func defaultTest(language string) string {
	switch strings.ToLower(language) {
	case "go", "golang":
		return "go test ./..."
	case "javascript", "typescript", "react":
		return "npm test"
	}
	return ""
}

func (k *checker) tracks() {
	list := k.root.Key("tracks")
	if len(k.Tracks) == 0 {
		k.fail(list, "there are no tracks; add one, such as `tracks: [{name: backend, test: make test}]`")
	}
	for i, t := range k.Tracks {
		k.track(list.Index(i), t)
		if first := k.trackIndex(t.Name); first < i {
			k.fail(list.Index(i), "track %q is already defined on line %d; rename or remove one", t.Name, list.Index(first).Line())
		}
	}
}

func (k *checker) track(at yamlfile.Value, t Track) {
	switch {
	case t.Name == "":
		k.fail(at, "this track has no name; set `name:`")
	case !isName(t.Name, "-_") || !isAlphanumeric(rune(t.Name[0])) || len(t.Name) > maxTrackName:
		k.fail(at.Key("name"), "track name %.60q cannot name a branch or a tmux window; use up to %d letters (a-z), digits, - and _, starting with a letter or digit", t.Name, maxTrackName)
	case t.Test == "":
		k.fail(at, "track %q has no test command; set `test:`, or `test: none` to land untested", t.Name)
	case !filepath.IsLocal(t.Dir) || strings.HasPrefix(t.Dir, "~") || strings.Contains(t.Dir, `\`):
		k.fail(at.Key("dir"), "dir %q is not a folder inside the repository; write its path from the root, such as apps/web", t.Dir)
	}
	k.results(at.Key("results"), t)
	k.count(at, "engine_slots", t.EngineSlots, maxSlots)
	k.patterns(at.Key("file_patterns"), t.FilePatterns)
}
