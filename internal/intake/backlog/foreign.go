package backlog

import "regexp"

// sniffBytes is how much of a file's start is searched for the signs of a foreign format.
const sniffBytes = 16 << 10

// foreignFormat is one that people bring and Railyard does not read.
type foreignFormat struct{ name, remedy string }

const convert = "convert it to a Markdown checklist, or to YAML or JSON with a `title` for each bead"

var (
	csv         = foreignFormat{"a CSV or TSV table", convert}
	spreadsheet = foreignFormat{"a spreadsheet", convert}
	markup      = foreignFormat{"XML or HTML", convert}
)

var foreignExtensions = map[string]foreignFormat{
	".csv": csv, ".tsv": csv,
	".xlsx": spreadsheet, ".xls": spreadsheet, ".ods": spreadsheet, ".numbers": spreadsheet,
	".xml": markup, ".html": markup, ".opml": markup,
	".docx": {"a Word document", convert},
	".pdf":  {"a PDF document", convert},
	".org":  {"an Org file", convert},
	".toml": {"TOML", convert},
	".zip":  {"a ZIP archive", "unpack it, and import the backlog inside"},
	".db":   {"a database", "if it is bd's, run `bd export | ry bead import -`"},
}

// foreignContent recognises a format in a file that has failed to load as a list of beads.
type foreignContent struct {
	sign   func() *regexp.Regexp
	format foreignFormat
}

var foreignContents = []foreignContent{
	{pattern(`^\s*<[?!a-zA-Z]`), markup},
	{pattern(`(?i)^(sep=.\n)?([^\n:{\[#]*[,;\t])?"?(title|summary|name|subject|content)"?[,;\t\n]`), csv},
	{pattern(`"issue_type"\s*:`), foreignFormat{"the JSON of `bd list` or `bd show`", "run `bd export | ry bead import -`, which keeps the dependencies"}},
	{pattern(`"(idBoard|idOrganization|idList)"\s*:`), foreignFormat{"a Trello export", convert}},
	{pattern(`(?s)"issues"\s*:\s*\[.*"fields"\s*:`), foreignFormat{"a Jira export", convert}},
	{pattern(`(?s)^\s*\[\s*\{.*"number"\s*:\s*\d`), foreignFormat{"a list of GitHub issues", "use `ry github import`"}},
}

// foreignFault returns nil if the text shows no sign of a foreign format.
func foreignFault(in Input, text string) error {
	for _, f := range foreignContents {
		if f.sign().MatchString(text[:min(len(text), sniffBytes)]) {
			return in.refuse(f.format)
		}
	}
	return nil
}

func (in Input) refuse(format foreignFormat) error {
	return in.errorf(0, "this is %s, which cannot be imported; %s", format.name, format.remedy)
}
