package agent

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const versionTime = 30 * time.Second

// Version is a program's version, as numbers with dots between them.
type Version string

var versionNumber = lazyPattern(`\d+\.\d+\.\d+`)

// VersionOf asks a program for its version.
func VersionOf(ctx context.Context, program string, env []string) (Version, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.Env, cmd.WaitDelay = env, time.Second
	said, err := cmd.Output()
	if version := versionNumber().Find(said); version != nil && err == nil {
		return Version(version), nil
	}
	return "", fmt.Errorf("`%s --version` gave no version", program)
}

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v.numbers(), other.numbers()) < 0 }

func (v Version) numbers() (numbers []int) {
	for part := range strings.SplitSeq(string(v), ".") {
		numbers = append(numbers, number(part))
	}
	return numbers
}
