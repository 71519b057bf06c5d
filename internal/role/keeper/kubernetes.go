package keeper

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"railyard/internal/config"
	"railyard/internal/rules/bead"
	"railyard/internal/yard"
	"railyard/internal/yard/ops"
)

// Yardmasters is how many run in a cluster: one holds the lease, and one stands by.
const Yardmasters = 2

const kubectlPatience = time.Minute

// cluster scales a yard's Deployments. It goes through kubectl, which knows every way of logging in.
type cluster struct{ *config.Config }

// StartCluster scales up the Deployments of a yard in Kubernetes. It does not wait for their pods.
func StartCluster(ctx context.Context, y *yard.Yard, o Options) (Started, error) {
	c := cluster{y.Config()}
	if o.Base != "" || !o.Until.IsZero() {
		return Started{}, bead.Invalid("--base and --until do not apply in Kubernetes; set `base_branch`, and end the work with `ry stop`")
	}
	engines, _ := share(c.Tracks, nil, cmp.Or(o.Engines, c.Slots()))
	if err := c.setReplicas(ctx, "yardmaster", Yardmasters); err != nil {
		return Started{}, err
	}
	s := Started{Engines: engines, Repo: y.Repo.String(), Base: c.BaseBranch, Billing: []ops.Billing{}, Warnings: []string{}}
	return s, c.setEngines(ctx, engines)
}

// StopCluster scales the engines and yardmasters to none. The engines drain within their grace period.
func StopCluster(ctx context.Context, y *yard.Yard) (Stopped, error) {
	c := cluster{y.Config()}
	engines, err := c.engines(ctx)
	if err != nil {
		return Stopped{}, err
	}
	stopped := Stopped{WasRunning: sum(engines) > 0, Engines: sum(engines), Saved: []string{}}
	for track := range engines {
		engines[track] = 0
	}
	return stopped, errors.Join(c.setEngines(ctx, engines), c.setReplicas(ctx, "yardmaster", 0))
}

func (c cluster) scale(ctx context.Context, track string, count int) (map[string]int, error) {
	engines, _, err := allot(c.Config, nil, track, count)
	if err != nil {
		return nil, err
	}
	if err := c.setEngines(ctx, engines); err != nil {
		return nil, err
	}
	return c.engines(ctx)
}

func (c cluster) setEngines(ctx context.Context, engines map[string]int) error {
	for _, t := range c.Tracks {
		if n, named := engines[t.Name]; named {
			if err := c.setReplicas(ctx, t.Deployment(), n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c cluster) setReplicas(ctx context.Context, deployment string, n int) error {
	_, err := c.kubectl(ctx, "scale", "deployment/"+deployment, "--replicas", strconv.Itoa(n))
	return err
}

// engines reads the replicas of each track that has a Deployment.
func (c cluster) engines(ctx context.Context) (map[string]int, error) {
	out, err := c.kubectl(ctx, "get", "deployments", "--output", "json")
	if err != nil {
		return nil, err
	}
	var list struct {
		Items []struct {
			Metadata struct{ Name string }
			Spec     struct{ Replicas int }
		}
	}
	err = json.Unmarshal(out, &list)
	engines := map[string]int{}
	for _, d := range list.Items {
		for _, t := range c.Tracks {
			if t.Deployment() == d.Metadata.Name {
				engines[t.Name] = d.Spec.Replicas
			}
		}
	}
	return engines, err
}

func (c cluster) kubectl(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, kubectlPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "kubectl", append(args, "--namespace="+c.Namespace())...)
	if c.Cluster.Context != "" {
		cmd.Args = append(cmd.Args, "--context="+c.Cluster.Context)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("kubectl is not installed, and `orchestrator: kubernetes` scales through it; install it")
	case err != nil:
		return nil, fmt.Errorf("kubectl %s %s in namespace %s: %s; check the cluster, and that what `ry deploy render` writes has been applied",
			args[0], args[1], c.Namespace(), cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return out, nil
}
