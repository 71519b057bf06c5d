package schedule

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

// render fills in the template for a file, which is named after the file's extension.
func render(path string, j Job, quoting template.FuncMap) File {
	name := "job" + filepath.Ext(path)
	var content strings.Builder
	// The templates are fixed, and a builder takes every write.
	_ = template.Must(template.New(name).Funcs(quoting).ParseFS(templates, "templates/"+name)).Execute(&content, j)
	return File{path, content.String()}
}

func write(files []File) error {
	for _, f := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(f.Path), 0o755), os.WriteFile(f.Path, []byte(f.Content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func erase(paths ...string) (err error) {
	for _, path := range paths {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
