package guard

import "path"

// language says how tests are written in one language. Unless a field says otherwise, its pattern is matched against
// code without comments and without the content of strings.
type language struct {
	// testFile matches the paths that may hold tests or their helpers, and collected those that a runner takes by their name.
	testFile, collected pattern
	inert               pattern // comments and literals
	declarations        func(s source, file string) []*unit
	assertion           pattern // the start of one
	table               pattern // ends with the bracket that opens a list of test cases
	list                pattern // ends with the bracket that opens a list in a variable, whose name is the first group
	row                 pattern // a test case that stands by itself
	skip                pattern // keeps the test or the group around it from running, or from failing
	skipFile            pattern // does so for a whole file; it is matched against the file as it is
	focus               pattern // keeps other tests from running
}

const (
	slashComment = `//.*|/\*(?s:.*?)\*/`
	doubleQuoted = `"(?:[^"\\\n]|\\(?s:.))*"`
	singleQuoted = `'(?:[^'\\\n]|\\(?s:.))*'`
	tripleQuoted = `"""(?:[^\\]|\\(?s:.))*?"""`
	// ownAssertion is a call of a project's own helper, going by its name.
	ownAssertion = `\b_?(?:assert|expect|verify|check|require)[A-Z_]\w*!?\(`
	assigned     = `\b(\w+)[ \t]*(?::[^=\n]+)?=\s*`
	goCollection = `(?:\[(?:\.\.\.)?\]|map\[\w+\])+\*?`
	goStruct     = `struct\s*\{(?:[^{}]|\{[^{}]*\})*\}`
	neverTrue    = `\b(?:if|while)\s*\(?\s*(?:false|False|0)\s*(?:[){:]|&&|and\b)`
)

var golang = &language{
	testFile:     lazy(`_test\.go$`),
	collected:    lazy(`^([^_./][^/]*/)*[^_./][^/]*$`),
	inert:        lazy(slashComment, doubleQuoted, singleQuoted, "`[^`]*`"),
	declarations: goDeclarations,
	assertion: lazy(`\b(?:t|tb|tt|b|f)\.(?:Errorf?|Fatalf?|Fail|FailNow)\(`, `\b(?:assert|require|is|qt)\.[A-Z]\w*\(`, `\b(?:Expect|So)\(`,
		`\b(?:s|suite)\.(?:Require\(|Assert\(|Equal|NoError|Error|True|False|Nil|NotNil|Len|Contains)`, ownAssertion),
	table:    lazy(goCollection+goStruct+`\s*\{`, `\brange `+goCollection+`[\w.]+\{`),
	list:     lazy(`\b(\w+)\s*:?=\s*` + goCollection + `(?:` + goStruct + `\s*|[\w.]+)\{`),
	skip:     lazy(`\.Skip(?:f|Now)?\(`, `\b[sS]kip\w*\(t\b`, `defer func\(\)\s*\{\s*(?:_\s*=\s*)?recover\(\)`, neverTrue),
	skipFile: lazy(`(?m)^//go:build .*`, `^// \+build ignore`),
	focus:    lazy(`\bF(?:It|Describe|Context|Entry)\(`),
}

var javascript = &language{
	testFile:  lazy(`[._-](test|spec|cy)\.\w+$`, `(^|/)(tests?|__tests__|specs?|e2e)/`, `(^|/)test(-[^/]*)?\.\w+$`),
	collected: lazy(`[._-](test|spec|cy)\.\w+$`, `(^|/)__tests__/`),
	inert: lazy(slashComment, doubleQuoted, singleQuoted, "`(?:[^`\\\\]|\\\\(?s:.))*`",
		`[(,=:]\s*/(?:[^/*\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\])*/`),
	declarations: scriptDeclarations,
	assertion: lazy(`\.expect\(`, `\b(?:expect(?:\.soft)?|assert(?:\.\w+)*)\(`, `\.should\b`, `\b(?:strictEqual|deepStrictEqual|deepEqual)\(`,
		`\bt\.(?:is|not|true|false|truthy|falsy|ok|notOk|equal|same|strictSame|like|match|regex|throws\w*|rejects|snapshot)\(`, ownAssertion),
	table: lazy(`\.(?:each|for)\(\s*\[`, `\bof \[`),
	list:  lazy(assigned + `\[`),
	skip: lazy(`\b(?:it|test|describe|context|suite|specify)(?:\.\w+)*(?:\.(?:skip|skipIf|runIf|todo|failing|fails|fixme)\b|\[)`,
		`\bx(?:it|test|describe|context|specify)\b`, `\b(?:this|t|ctx)\.(?:skip|todo)\(`, `\bpending\(\)`, `"\s*,\s*\{[^{}]*\b(?:skip|todo)\s*:`,
		`\bcatch\s*(?:\([\w: ]*\))?\s*\{(?:\s*console\.\w+\(.*)*\s*\}`, `\.catch\(\(\w*\)\s*=>\s*\{\s*\}\)`, neverTrue),
	skipFile: lazy(`(?m)^process\.exit\(0?\)`),
	focus:    lazy(`\b(?:it|test|describe|context|suite|specify)(?:\.\w+)*\.only\b`, `(?m:^\s*f(?:it|describe)\()`, `"\s*,\s*\{\s*only\s*:\s*true`),
}

var python = &language{
	testFile:     lazy(`(^|/)(test[^/]*|[^/]*_test|conftest)\.py$`, `(^|/)(tests?|testing)/`),
	collected:    lazy(`(^|/)(test[^/]*|[^/]*_test)\.py$`),
	inert:        lazy(`#.*`, tripleQuoted, `'''(?:[^\\]|\\(?s:.))*?'''`, doubleQuoted, singleQuoted),
	declarations: pythonDeclarations,
	assertion:    lazy(`\bassert\b`, `\bself\.fail\(`, `\bpytest\.(?:raises|warns|fail|deprecated_call)\(`, ownAssertion),
	table:        lazy(`parametrize\(\s*(?:['"] *"|\([^()]*\)|\[[^\[\]]*\])\s*,\s*[\[(]`, `\bfor [\w, ]+ in [\[(]`),
	list:         lazy(assigned + `[\[(]`),
	skip: lazy(`\bmark\.(?:skip|skipif|xfail)\b`, `\bpytest\.(?:skip|xfail|importorskip)\(`, `@(?:unittest\.)?(?:skip\w*|expectedFailure)`,
		`\.skipTest\(`, `\braise\s+(?:unittest\.)?SkipTest`, `\b__test__\s*=\s*False`,
		`\bexcept\s*(?:AssertionError[^:\n]*:|(?:Exception|BaseException)?\s*:\s*pass)`, `\bsuppress\((?:AssertionError|Exception)`, neverTrue),
	skipFile: lazy(`(?m)^pytestmark\b[^=]*=[\s\[]*.*\.(?:skip|skipif|xfail)\b`, `^(?:if .*:\s+)?(?:pytest\.(?:skip|importorskip)\(|raise (?:unittest\.)?SkipTest)`, `^__test__\s*=\s*False`),
}

var rust = &language{
	testFile:     lazy(`.`),
	inert:        lazy(slashComment, `\bb?r##"(?s:.*?)"##`, `\bb?r#"(?s:.*?)"#`, `\bb?r"[^"]*"`, `"(?:[^"\\]|\\(?s:.))*"`, `'(?:[^'\\\n]|\\.[^'\n]*)'`),
	declarations: rustDeclarations,
	assertion:    lazy(`\b(?:prop_)?assert\w*!\s*\(`, `\beqnice!\(`, `\.assert\(\)`, `\.unwrap_err\(`, `\bshould_panic\b`, `\bpanic!\(`, ownAssertion),
	table:        lazy(`\bfor [^\n{]+ in (?:&|vec!)?\[`),
	list:         lazy(assigned + `(?:&|vec!)?\[`),
	row:          lazy(`#\[(?:test_)?case\b`),
	skip:         lazy(`#\[ignore\b`, `#\[cfg_attr\(.*\bignore\b`, `#\[cfg\((?:[^t]|target).*`, `#\[should_panic\b`, `\blet _ = (?:\w+::)*catch_unwind`, neverTrue),
	skipFile:     lazy(`(?m)^#!\[cfg\((?:[^t]|target).*`),
}

var java = &language{
	testFile:     lazy(`(^|/)(tests?|\w+Test)/`, `(Tests?|TestCase|IT)\.java$`),
	collected:    lazy(`(Tests?|TestCase|IT)\.java$`, `(^|/)Test\w*\.java$`),
	inert:        lazy(slashComment, tripleQuoted, doubleQuoted, singleQuoted),
	declarations: javaDeclarations,
	assertion:    lazy(`\bassert\s`, `\b(?:fail|verify)\(`, `\.andExpect\(`, `\bexpected\s*=\s*\w+\.class`, ownAssertion),
	table:        lazy(`@(?:Value|Csv)Source\(\s*(?:\w+\s*=\s*)?\{`),
	list:         lazy(assigned + `(?:(?:new [\w\[\]]+\s*)?\{|(?:List\.of|Arrays\.asList)\()`),
	row:          lazy(`\b(?:Arguments\.of|arguments)\(`),
	skip: lazy(`@(?:\w+\.)*(?:Disabled\w*|Ignore|Enabled\w+)\b`, `\bassum(?:e|ing)[A-Z]\w*\(`, `\bAssumptions\.abort\(`, `\benabled\s*=\s*false`, `\babstract\s+class\b`,
		`\bcatch\s*\((?:AssertionError|AssertionFailedError|Throwable)\b`, neverTrue),
}

var languages = map[string]*language{
	".go": golang, ".py": python, ".rs": rust, ".java": java,
	".js": javascript, ".jsx": javascript, ".mjs": javascript, ".cjs": javascript,
	".ts": javascript, ".tsx": javascript, ".mts": javascript, ".cts": javascript,
}

// setAside matches the folders whose files no runner takes for tests, or which are named for that purpose.
var setAside = lazy(`(^|/)(testdata|(__)?fixtures?(__)?|[_.]?(disabled|skip|skipped))/`)

// languageOf returns nil for a file that holds no tests.
func languageOf(file string) *language {
	if lang := languages[path.Ext(file)]; lang != nil && lang.testFile.in(file) && !setAside.in(file) {
		return lang
	}
	return nil
}
