package demo

import (
	_ "embed"
	"io"
	"text/template"
)

//go:embed pages.tmpl
var pages string

// say prints one of the pages. They are parsed here so that no other command pays for it.
func say(out io.Writer, page string, data any) error {
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote}).Parse(pages)).ExecuteTemplate(out, page, data)
}
