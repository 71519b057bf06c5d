package ops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/source"
	"railyard/internal/store"
)

// Import creates the beads of a listing, and updates those that an earlier import of it created.
var Import = define("bead.import", (*Service).importListing)

func (d *Service) importListing(ctx context.Context, l source.Listing) ([]store.Imported, error) {
	if d.Rights != nil {
		return d.importInRun(ctx, l)
	}
	path, isFile := l.Origin.Path()
	if !isFile {
		return d.store.Import(ctx, d.Yard.Settings.Naming(), l)
	}
	// A file in the checkout is known by its place there, which survives a move of the checkout.
	root := resolved(d.Yard.Config().Dir())
	path = resolved(path)
	if filepath.IsAbs(path) {
		if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
	}
	l.Origin, l.Items = source.File(path), slices.Clone(l.Items)
	for i := range l.Items {
		l.Items[i].Link = path
	}
	origins, err := d.store.Origins(ctx)
	if err != nil {
		return nil, err
	}
	// A YAML file is often a scratch file, and another file of the same name holds other work.
	lost := slices.DeleteFunc(origins, func(o source.Origin) bool { return !l.Freehand || !isLost(o, root) })
	return d.store.Import(ctx, d.Yard.Settings.Naming(), l, lost...)
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isLost(o source.Origin, root string) bool {
	path, isFile := o.Path()
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	_, err := os.Stat(path)
	return isFile && errors.Is(err, fs.ErrNotExist)
}

// importInRun only creates, since a run may not change the beads of earlier imports.
func (d *Service) importInRun(ctx context.Context, l source.Listing) ([]store.Imported, error) {
	if l.DryRun {
		return nil, bead.Invalid("an agent's import has no dry run; leave out --dry-run")
	}
	skipped := map[string]bool{}
	for _, item := range l.Items {
		skipped[item.Key] = item.Skip
	}
	isSkipped := func(key string) bool { return skipped[key] }
	var specs []bead.Spec
	for _, item := range l.Items {
		spec := item.Spec
		spec.BlockedBy, spec.RelatesTo = slices.DeleteFunc(spec.BlockedBy, isSkipped), slices.DeleteFunc(spec.RelatesTo, isSkipped)
		if isSkipped(spec.Parent) {
			spec.Parent = ""
		}
		if spec.Track == "" && spec.Parent == "" {
			spec.Track = l.Track
		}
		if !item.Skip {
			specs = append(specs, spec)
		}
	}
	created, err := d.create(ctx, specs)
	imported := make([]store.Imported, len(created))
	for i, b := range created {
		imported[i] = store.Imported{Bead: b, Effect: store.Created}
	}
	return imported, err
}
