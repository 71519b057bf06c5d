package web

import (
	"bytes"
	"embed"
	"fmt"
	"hash/crc32"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"railyard/internal/rules/bead"
	"railyard/internal/sys/clock"
	"railyard/internal/sys/safetext"
	"railyard/internal/yard/ops"
)

//go:embed templates static openapi.yaml
var files embed.FS

// pages holds a template for each page, each with the layout, the shared parts and those in the folder of its name.
type pages map[string]*template.Template

func parsePages() pages {
	shared := template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/shared/*.html"))
	names, _ := fs.Glob(files, "templates/*.html")
	parsed := pages{}
	for _, name := range names {
		page := strings.TrimSuffix(name, ".html")
		parts, _ := fs.Glob(files, page+"/*.html")
		parsed[path.Base(page)] = template.Must(template.Must(shared.Clone()).ParseFS(files, append(parts, name)...))
	}
	return parsed
}

// write renders one part of a page's template, and sends all of it or nothing.
func (p pages) write(w http.ResponseWriter, status int, page, part string, data any) {
	var html bytes.Buffer
	if err := p[page].ExecuteTemplate(&html, part, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

// staticFiles lets a browser keep scripts and styles until a new build changes them.
func staticFiles() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := files.ReadFile(strings.TrimPrefix(r.URL.Path, "/"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(content)))
		http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(content))
	})
}

var functions = template.FuncMap{
	"markdown": markdown, "sentence": sentence, "highlight": highlight,
	"line": safetext.Line, "short": func(width int, text string) string { return safetext.Short(text, width) },
	"words":   func(v any) string { return strings.ReplaceAll(fmt.Sprint(v), "_", " ") },
	"dollars": dollars, "cost": cost, "count": count, "bytes": byteSize, "span": span, "relative": relative,
	"minutes": func(m float64) string { return span(time.Duration(m * float64(time.Minute))) },
	"seconds": func(s float64) string { return span(time.Duration(s * float64(time.Second))) },
	"since":   func(t time.Time) string { return span(clock.Since(t)) },
	"several": several, "capital": capital,
	"tally":      func(counts map[bead.Status]int, status bead.Status) int { return counts[status] },
	"workflows":  func() []bead.Workflow { return bead.Workflows },
	"join":       strings.Join,
	"list":       func(items ...any) []any { return items },
	"remedy":     ops.Remedy,
	"statusText": http.StatusText,
	"statuses":   func() []bead.Status { return bead.Statuses },
	"types":      func() []bead.Type { return bead.Types },
	"visible":    visible, "standing": standing, "spent": spent, "awaitsPerson": awaitsPerson, "quotesOutput": quotesOutput,
	"firstLine":     func(text string) string { first, _, _ := strings.Cut(text, "\n"); return first },
	"laterLines":    func(text string) string { _, rest, _ := strings.Cut(text, "\n"); return strings.Trim(rest, "\n") },
	"landingsChart": landingsChart, "spendChart": spendChart,
}

func several(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func capital(word string) string {
	if word == string(bead.QA) {
		return "QA"
	}
	first := word[:min(len(word), 1)]
	return strings.ToUpper(first) + word[len(first):]
}

// dollars rounds to cents, but never makes nothing of something.
func dollars(usd float64) string {
	switch {
	case usd <= 0 || usd >= 0.0095:
		return fmt.Sprintf("$%.2f", usd)
	case usd >= 0.0005:
		return fmt.Sprintf("$%.3f", usd)
	}
	return "<$0.001"
}

// spent is the cost of some runs: usd for those whose cost is known, if any, and more for each of the others.
func spent(usd *float64, unknown int) string {
	switch {
	case unknown == 0:
		return cost(usd)
	case usd == nil || *usd == 0:
		return "unknown"
	}
	return dollars(*usd) + " + unknown"
}

// cost is a dash where nothing is known, which is not the same as nothing spent.
func cost(usd *float64) string {
	if usd == nil {
		return "–"
	}
	return dollars(*usd)
}

func count(n int64) string { return scaled(n, "", "k", "M", "B") }

func byteSize(n int64) string { return scaled(n, " B", " kB", " MB", " GB", " TB") }

func scaled(n int64, units ...string) string {
	if n < 1000 {
		return fmt.Sprint(n, units[0])
	}
	value, unit := float64(n), 0
	for ; value >= 1000 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.1f%s", value, units[unit])
}

func span(d time.Duration) string {
	d = max(d, 0)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

func relative(t time.Time) string {
	switch age := clock.Since(t); {
	case age < -5*time.Second:
		return "in " + span(-age)
	case age < 5*time.Second:
		return "just now"
	default:
		return span(age) + " ago"
	}
}
