package detect

import (
	"bytes"
	_ "embed" // for the template
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

//go:embed railyard.yaml.tmpl
var configTemplate string

// Render returns a commented railyard.yaml to be saved in Root. Work lands on
// origin if landOnOrigin is set and there is one, and otherwise in the checkout.
func (f Findings) Render(landOnOrigin bool) []byte {
	data := struct {
		Findings
		OnOrigin bool
		Settings string
	}{f, landOnOrigin && f.Origin != "", ""}
	repo := "."
	if data.OnOrigin {
		repo = f.Origin
	}
	data.Settings = inSections(f.settings(repo))
	var out bytes.Buffer
	tmpl := template.Must(template.New("config").Funcs(template.FuncMap{"text": text, "list": list}).Parse(configTemplate))
	if err := tmpl.Execute(&out, data); err != nil {
		panic(err) // the template and the type of its data are both fixed
	}
	return out.Bytes()
}

// inSections writes settings as YAML, in which a key such as merge.stack stands under its section.
func inSections(settings []Setting) string {
	var out strings.Builder
	var open string
	for _, s := range settings {
		if section, key, nested := strings.Cut(s.Key, "."); nested {
			if section != open {
				out.WriteString("\n" + section + ":\n")
			}
			open, s.Key = section, "  "+key
		}
		out.WriteString(s.String() + "\n")
	}
	return out.String()
}

// text quotes a value unless it is plainly safe without.
func text(value string) string {
	if regexp.MustCompile(`^[\w.]([\w ./+=-]*[\w.])?$`).MatchString(value) && !strings.EqualFold(value, "null") {
		return value
	}
	return strconv.Quote(value)
}

func list(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
