package schedule

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

type systemd struct{}

func (systemd) units(name string) (service, timer string, err error) {
	settings, err := os.UserConfigDir()
	base := filepath.Join(settings, "systemd", "user", name)
	return base + ".service", base + ".timer", err
}

func (s systemd) plan(j Job) (Plan, error) {
	service, timer, err := s.units(j.Name)
	quoting := template.FuncMap{"quote": systemdQuote, "argument": systemdArgument}
	return Plan{
		Files:  []File{render(service, j, quoting), render(timer, j, quoting)},
		Output: "journalctl --user -u " + j.Name,
		Caveat: "it runs only while you are logged in, unless you run `loginctl enable-linger`",
	}, err
}

func systemdQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
}

// systemdArgument is for a command line, the one place where systemd expands variables.
func systemdArgument(text string) string { return systemdQuote(strings.ReplaceAll(text, "$", "$$")) }

func (systemd) install(ctx context.Context, p Plan) error {
	// Asking first leaves no files behind where there is no manager to read them.
	if err := systemctl(ctx, "show-environment"); err != nil {
		return err
	}
	if err := write(p.Files); err != nil {
		return err
	}
	timer := p.Name + ".timer"
	return errors.Join(systemctl(ctx, "daemon-reload"), systemctl(ctx, "enable", timer), systemctl(ctx, "restart", timer))
}

func (s systemd) remove(ctx context.Context, name string) (bool, error) {
	service, timer, _ := s.units(name) // without a home there are none
	if !exists(timer) {
		return false, nil
	}
	if err := systemctl(ctx, "disable", "--now", filepath.Base(timer)); err != nil {
		return true, err
	}
	return true, errors.Join(erase(service, timer), systemctl(ctx, "daemon-reload"))
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "", append([]string{"systemctl", "--user"}, args...)...)
	return err
}
