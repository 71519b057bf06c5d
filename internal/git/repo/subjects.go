package repo

import (
	"context"
	"strings"
)

// Subjects lists the first lines of recent commits on a branch of the mirror, newest first. It leaves out what the yard
// has landed, if there is anything else, so that agents follow the project's style and not each other's.
func (r *Repo) Subjects(ctx context.Context, branch string, most int) ([]string, error) {
	g, err := r.mirror(ctx)
	if err != nil {
		return nil, err
	}
	lines, err := g.list(ctx, "log", "-z", "--first-parent", "-200", "--format=%(trailers:key=Bead,valueonly,separator=%x2C)%x09%P%x09%s", headRefs+branch, "--")
	var people, landed []string
	for _, line := range lines {
		beadID, rest, _ := strings.Cut(line, "\t")
		parents, subject, _ := strings.Cut(rest, "\t")
		switch isMerge := strings.Contains(parents, " "); {
		case beadID != "":
			landed = append(landed, subject)
		case !isMerge:
			people = append(people, subject)
		}
	}
	if len(people) == 0 {
		people = landed
	}
	return people[:min(len(people), most)], err
}
