package github

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"railyard/internal/sys/safetext"
)

const (
	maxLogExcerpt = 6 << 10
	maxLogLine    = 1 << 10
	// errorMark starts the line with which GitHub Actions ends a step that failed.
	errorMark = "##[error]"
)

// jobLog returns the part of a job's log that leads up to its failure. A log that cannot be had, because it has expired or
// the token may not read it, is explained in its place. Only trouble with the API that will pass is an error.
func (c *Client) jobLog(ctx context.Context, job int64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	address, reply, err := c.api.Actions.GetWorkflowJobLogs(ctx, c.Repo.Owner, c.Repo.Name, job, 1)
	if err != nil && (reply == nil || reply.StatusCode >= http.StatusInternalServerError) {
		return "", err
	}
	if err != nil {
		return fmt.Sprintf("(GitHub did not give the job's log: %s. The token needs to read Actions.)", reply.Status), nil
	}
	log, err := download(ctx, address.String())
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the address itself grants access
	}
	if err != nil {
		return fmt.Sprintf("(The job's log could not be downloaded: %v.)", err), nil
	}
	return log, nil
}

// download reads a log from the host that GitHub names, which must not get the token.
func download(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return "", errors.New(reply.Status)
	}
	return excerpt(reply.Body)
}

// excerpt returns the lines up to a log's last error, without their times. What follows is the job's clean-up.
func excerpt(log io.Reader) (string, error) {
	var recent, upToError string
	lines := bufio.NewReaderSize(log, maxLogLine)
	for continued := false; ; {
		piece, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		if !continued {
			line := withoutTime(string(piece))
			recent = lastLines(recent+line+"\n", maxLogExcerpt)
			if strings.HasPrefix(line, errorMark) {
				upToError = recent
			}
		}
		continued = more
	}
	if upToError != "" {
		recent = upToError
	}
	return strings.TrimSpace(safetext.Text(recent)), nil
}

func withoutTime(line string) string {
	stamp, rest, _ := strings.Cut(strings.TrimPrefix(line, "\ufeff"), " ")
	if _, err := time.Parse(time.RFC3339Nano, stamp); err != nil {
		return line
	}
	return rest
}

func lastLines(text string, bytes int) string {
	for len(text) > bytes {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}
