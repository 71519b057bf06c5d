package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"railyard/internal/config"
	"railyard/internal/role/keeper"
	"railyard/internal/ui/deploy"
	"railyard/internal/yard"
)

func (a *app) deployCmd() *cobra.Command {
	var o deploy.Options
	render := &cobra.Command{
		Use:   "render",
		Short: "Write a Dockerfile, a Compose file and Kustomize manifests for this yard",
		Long: `Write what runs this yard in containers: Dolt with a volume, two yardmasters, the
dashboard, and the engines of each track. Rendering again replaces all of it but
the secrets, which are made once and kept out of git.`,
		Example: "  ry deploy render --image registry.example.com/railyard:1\n  kubectl apply -k railyard-deploy",
		Args:    takes(0, 0),
		RunE: a.outsideRun(func(*cobra.Command, []string) error {
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			written, err := deploy.Write(c, o)
			if err != nil {
				return err
			}
			return a.show(written, func() { a.drawDeployment(written) })
		}),
	}
	f := render.Flags()
	f.StringVar(&o.Dir, "out", "railyard-deploy", "the `folder` to write to")
	f.StringVar(&o.Image, "image", "railyard:latest", "the `name` under which you build the image")
	f.BoolVar(&o.NoSecrets, "no-secrets", false, "make no password or certificate")
	return noun("deploy", "Run a yard in containers", "  ry deploy render", render)
}

func (a *app) drawDeployment(w deploy.Written) {
	a.done("Wrote %s to %s", plural(len(w.Files), "file"), w.Dir)
	a.line("Put your agents' keys in secrets/agent.env, git's login in secrets/git-credentials, and any token for\nGitHub in secrets/github.env. Then, in that folder:\n")
	a.line("  docker build -f Dockerfile -t %s PATH_TO_RAILYARD_SOURCE", w.Image)
	a.line("  kubectl apply -k .    # or: docker compose up -d")
}

func inCluster(y *yard.Yard) bool { return y.Config().Orchestrator == config.Kubernetes }

// withFleet runs a command that starts or scales engines. In Kubernetes that takes no database.
func (a *app) withFleet(do func(context.Context, *yard.Yard) error) action {
	return a.withYard(strictly, func(ctx context.Context, y *yard.Yard, _ []string) error {
		if !inCluster(y) {
			if err := y.Connect(ctx); err != nil {
				return err
			}
		}
		return do(ctx, y)
	})
}

func (a *app) startCluster(ctx context.Context, y *yard.Yard, o keeper.Options) error {
	started, err := keeper.StartCluster(ctx, y, o)
	if err != nil {
		return err
	}
	return a.show(started, func() {
		started.Base = cmp.Or(started.Base, "the default branch")
		a.drawStarted(started)
		a.line("%s", dim.of("Kubernetes starts the pods; `kubectl -n "+y.Config().Namespace()+" get pods` shows them."))
	})
}
