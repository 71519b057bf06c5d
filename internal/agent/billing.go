package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// storedKey is a setting in a program's own folder that makes its runs cost money by the token.
type storedKey struct {
	file string // in the program's folder
	// setting has a group for the name by which a person would find the setting in the file.
	setting func() *regexp.Regexp
}

// StoredKey names the setting of the program's own, and its file, by which runs are billed per token. It is empty if
// there is none. The files are searched and not parsed, since some may hold comments.
func (p Profile) StoredKey(home string) string {
	for _, key := range p.storedKeys {
		path := filepath.Join(p.Home.Path(home), key.file)
		text, _ := os.ReadFile(path)
		if match := key.setting().FindSubmatch(text); match != nil {
			return fmt.Sprintf("%s in %s", match[1], path)
		}
	}
	return ""
}
