package web

import (
	"bytes"
	"cmp"
	"html/template"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"railyard/internal/sys/safetext"
)

// Longer texts are shown plain: both parsers can be made to take very long.
const (
	maxMarkdown    = 128 << 10
	maxHighlighted = 32 << 10
)

var (
	markdownParser = goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inertNodes{}, 0))),
	)
	sanitizer = newSanitizer()
)

// newSanitizer is the second line of defence. It allows no id, form, image or class that the pages' own script or styles would act on.
func newSanitizer() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements(strings.Fields("p br hr h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code span em strong del table thead tbody tr th td")...)
	p.AllowAttrs("class").Matching(regexp.MustCompile(`^tok-[a-z]+$`)).OnElements("span")
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("type", "checked", "disabled").OnElements("input")
	p.AllowAttrs("href").OnElements("a")
	p.AllowURLSchemes("http", "https", "mailto")
	p.RequireNoReferrerOnLinks(true)
	return p
}

// markdown renders someone else's text so that it can run nothing and load nothing.
func markdown(text string) template.HTML {
	var out bytes.Buffer
	text = safetext.Text(text)
	if len(text) > maxMarkdown || markdownParser.Convert([]byte(text), &out) != nil {
		return highlight(text, "")
	}
	return template.HTML(sanitizer.SanitizeReader(&out).String())
}

// inertNodes shows HTML as the text that it is and an image as its description, and highlights code.
type inertNodes struct{}

func (inertNodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	replace := func(kind ast.NodeKind, render func(n ast.Node, source []byte) template.HTML) {
		r.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			_, err := w.WriteString(string(render(n, source)))
			return ast.WalkContinue, err
		})
	}
	replace(ast.KindImage, func(ast.Node, []byte) template.HTML { return "" })
	replace(ast.KindRawHTML, func(n ast.Node, source []byte) template.HTML {
		return escaped(string(n.(*ast.RawHTML).Segments.Value(source)))
	})
	replace(ast.KindHTMLBlock, func(n ast.Node, source []byte) template.HTML {
		text := n.Lines().Value(source)
		if block := n.(*ast.HTMLBlock); block.HasClosure() {
			text = append(text, block.ClosureLine.Value(source)...)
		}
		return highlight(string(text), "")
	})
	replace(ast.KindFencedCodeBlock, func(n ast.Node, source []byte) template.HTML {
		return highlight(string(n.Lines().Value(source)), string(n.(*ast.FencedCodeBlock).Language(source)))
	})
}

func escaped(text string) template.HTML { return template.HTML(template.HTMLEscapeString(text)) }

// tokenClasses names the few colours of code, by a token's type, subcategory or category.
var tokenClasses = map[chroma.TokenType]string{
	chroma.Keyword: "keyword", chroma.NameTag: "keyword", chroma.NameFunction: "name", chroma.NameBuiltin: "name", chroma.NameClass: "name",
	chroma.LiteralString: "string", chroma.LiteralNumber: "number", chroma.Comment: "comment",
	chroma.GenericInserted: "added", chroma.GenericDeleted: "removed",
}

// highlight renders code in a language, which a file's name can stand for.
func highlight(code, language string) template.HTML {
	var out strings.Builder
	for _, token := range tokens(safetext.Text(code), language) {
		if class := cmp.Or(tokenClasses[token.Type], tokenClasses[token.Type.SubCategory()], tokenClasses[token.Type.Category()]); class != "" {
			out.WriteString(`<span class="tok-` + class + `">` + template.HTMLEscapeString(token.Value) + "</span>")
		} else {
			out.WriteString(template.HTMLEscapeString(token.Value))
		}
	}
	return template.HTML("<pre><code>" + out.String() + "</code></pre>")
}

func tokens(code, language string) []chroma.Token {
	if language != "" && len(code) <= maxHighlighted {
		if lexer := lexerFor(language); lexer != nil {
			if found, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, code); err == nil {
				return found
			}
		}
	}
	return []chroma.Token{{Type: chroma.Text, Value: code}}
}

// lexerFor goes by a language's name or a file's ending. Chroma's own search takes milliseconds to find nothing.
func lexerFor(language string) chroma.Lexer {
	known, language := lexersByWord(), strings.ToLower(path.Base(language))
	return cmp.Or(known[language], known[strings.TrimPrefix(path.Ext(language), ".")])
}

var lexersByWord = sync.OnceValue(func() map[string]chroma.Lexer {
	known := map[string]chroma.Lexer{}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, pattern := range lexer.Config().Filenames {
			word := strings.ToLower(strings.TrimPrefix(pattern, "*."))
			known[word] = cmp.Or(known[word], lexer)
		}
		for _, alias := range lexer.Config().Aliases {
			known[alias] = lexer
		}
	}
	return known
})

// sentence renders one of the yard's messages, in which `this` is a command.
func sentence(text string) (html template.HTML) {
	text = safetext.Short(text, 2000)
	// An id, a path or a command keeps its spelling.
	if word, _, _ := strings.Cut(text, " "); strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = capital(word) + text[len(word):]
	}
	parts := strings.Split(text, "`")
	for i, part := range parts {
		switch {
		case i%2 == 0:
			html += escaped(part)
		case i == len(parts)-1:
			html += "`" + escaped(part)
		default:
			html += "<code>" + escaped(part) + "</code>"
		}
	}
	return html
}
