package testreport

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJUnitIsReadAsRunnersReallyWriteIt(t *testing.T) {
	report, err := ReadJUnit([]byte("\uFEFF<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\r\n" + `<testsuites>
		<testsuite file="cart_test.rb"><testsuite name="inner" file="cart_test.rb">
			<testcase classname="Cart" name="adds"><system-out>fine</system-out></testcase>
			<testcase classname="Cart" name="sums &amp; rounds">
				<failure message="got 3"><![CDATA[wanted 2, got 3]]></failure><system-err>&#27;[31mred&#x1b;[0m` + "\x00" + `</system-err>
			</testcase>
		</testsuite></testsuite>
		<testsuite>
			<testcase classname="Tax" name="loads" file="tax.rb"><error message="no table">at line 4</error></testcase>
			<testcase classname="Tax" name="later"><skipped/></testcase>
			<testcase classname="Tax" name="to do"><skipped/><failure/></testcase>
			<testcase classname="Tax" name="off" status="notrun"/>
		</testsuite></testsuites>`))
	require.NoError(t, err)
	assert.Equal(t, Report{
		Formats: []Format{JUnit}, Count: 3, Passed: []Test{{"Cart", "adds"}},
		Failed: []Failed{
			{Test{"Cart", "sums & rounds"}, "cart_test.rb", "wanted 2, got 3\nred"},
			{Test{"Tax", "loads"}, "tax.rb", "no table\nat line 4"},
		},
	}, report)
	assert.True(t, report.NamesAll())
}

func TestWhatIsNotJUnitIsRefused(t *testing.T) {
	for _, content := range []string{"", "ok 1 - adds", "<coverage/>", `<testsuite><testcase name="a">`, `<testsuite><testcase name="a"/>`} {
		_, err := ReadJUnit([]byte(content))
		assert.ErrorContains(t, err, "it is not JUnit XML", content)
	}
}

func TestATestIsNamedWithoutRepeats(t *testing.T) {
	assert.Equal(t, "Cart > adds", Test{"Cart", "adds"}.String())
	assert.Equal(t, "adds", Test{"adds", "adds"}.String())
	assert.Equal(t, "adds", Test{"", "adds"}.String())
}
