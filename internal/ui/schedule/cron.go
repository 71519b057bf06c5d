package schedule

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"railyard/internal/rules/bead"
)

// longestCronCommand is where Vixie cron and its descendants cut or refuse a command.
const longestCronCommand = 998

type cron struct{}

func (cron) plan(j Job) (Plan, error) {
	when, err := cronTimes(j.Every)
	if err != nil {
		return Plan{}, err
	}
	// A PATH= line of its own would apply to the user's other jobs too.
	var words []string
	for _, v := range j.Env {
		words = append(words, v.Name+"="+cronQuote(v.Value))
	}
	for _, arg := range j.Argv {
		words = append(words, cronQuote(arg))
	}
	command := strings.Join(words, " ") + " >>" + cronQuote(j.Log) + " 2>&1" + cronMark(j.Name)
	if len(command) > longestCronCommand {
		return Plan{}, bead.Invalidf("the command is %d bytes long, and cron takes %d; run this again with a shorter PATH or NO_PROXY", len(command), longestCronCommand)
	}
	return Plan{Files: []File{{"crontab", when + " " + command + "\n"}}, Output: j.Log, Caveat: "it runs only while a cron daemon does"}, nil
}

func cronTimes(every time.Duration) (string, error) {
	switch {
	case every < time.Hour && time.Hour%every == 0:
		return fmt.Sprintf("*/%d * * * *", every/time.Minute), nil
	case every == 24*time.Hour:
		return "0 0 * * *", nil
	case every%time.Hour == 0 && 24*time.Hour%every == 0:
		return fmt.Sprintf("0 */%d * * *", every/time.Hour), nil
	}
	return "", bead.Invalid("cron needs an interval that divides an hour or a day; give --every such as 5m, 20m or 6h")
}

// cronQuote quotes for the shell behind cron. Cron ends the command at a bare %,
// and crons differ on two backslashes in a row, so a quote is put between those.
func cronQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'"'"'`, "%", `'\%'`, `\`, `\''`).Replace(text) + "'"
}

// cronMark ends the job's line, and is how it is found again.
func cronMark(name string) string { return " # " + name }

func (c cron) install(ctx context.Context, p Plan) error {
	others, _, err := c.without(ctx, p.Name)
	if err == nil {
		_, err = run(ctx, others+p.Files[0].Content, "crontab", "-")
	}
	return err
}

func (c cron) remove(ctx context.Context, name string) (bool, error) {
	others, found, err := c.without(ctx, name)
	if errors.Is(err, exec.ErrNotFound) {
		return false, nil
	}
	if found {
		_, err = run(ctx, others, "crontab", "-")
	}
	return found, err
}

// without returns the crontab without the named job. A crontab that cannot be read is an error, so that it is not
// overwritten. Only the error's text tells that apart from having no crontab.
func (cron) without(ctx context.Context, name string) (others string, found bool, err error) {
	table, err := run(ctx, "", "crontab", "-l")
	if r, ok := errors.AsType[*refusal](err); ok && (strings.Contains(r.said, "no crontab") || strings.Contains(r.said, "No such file")) {
		return "", false, nil
	}
	for line := range strings.Lines(table) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasSuffix(strings.TrimSpace(line), cronMark(name)) {
			found = true
		} else {
			others += line + "\n"
		}
	}
	return others, found, err
}
