package store

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"railyard/internal/rules/bead"
	"railyard/internal/rules/workflow"
)

// maxVersions bounds the documents of one kind on one bead, so that no loop can fill the database.
const maxVersions = 2000

// Document is one version of something written about a bead.
type Document struct {
	Bead      string        `json:"bead" gorm:"primaryKey"`
	Kind      workflow.Kind `json:"kind" gorm:"primaryKey"`
	Version   int           `json:"version" gorm:"primaryKey;autoIncrement:false"`
	Author    string        `json:"author"` // a role, or human
	Run       string        `json:"run"`
	Iteration int           `json:"iteration"`
	Body      string        `json:"body,omitempty"` // left out of lists
	CreatedAt time.Time     `json:"created_at"`
}

// PutDocument stores the next version of a document. A plan revises the bead's steps.
func (s *Store) PutDocument(ctx context.Context, id string, kind workflow.Kind, body string) (Document, error) {
	return write(ctx, s, func(t *tx) (Document, error) {
		b, err := t.resolve(id)
		if err != nil {
			return Document{}, err
		}
		return t.putDocument(b, kind, body)
	})
}

func (t *tx) putDocument(b *Bead, kind workflow.Kind, body string) (Document, error) {
	d := Document{Bead: b.ID, Kind: kind, Author: Human, Iteration: b.Iterations, Body: body, CreatedAt: t.now}
	titles, err := kind.Check(body)
	if err != nil {
		return d, err
	}
	if t.actor != Human && b.Token != "" {
		d.Author, d.Run = workflow.RoleOf(b.Phase), b.Token
		b.Flow.Documented = b.Flow.Documented || kind == workflow.DocumentOf(b.Phase)
	}
	d.Version, err = latestVersion(t.db, b.ID, kind)
	if err != nil || d.Version == maxVersions {
		return d, orError(err, "%s has %d versions of its %s, which is the limit", b.ID, maxVersions, kind)
	}
	d.Version++
	b.Flow.HasDocs = true
	t.log(DocumentPut, b.ID, "%s v%d by %s", kind, d.Version, d.Author)
	if err := t.db.Create(&d).Error; err != nil || kind != workflow.PlanDoc {
		return d, err
	}
	return d, t.reviseSteps(b, titles)
}

func latestVersion(db *gorm.DB, id string, kind workflow.Kind) (version int, err error) {
	err = db.Raw("SELECT COALESCE(MAX(version), 0) FROM documents WHERE bead = ? AND kind = ?", id, kind).Scan(&version).Error
	return version, err
}

// Document reads one version of a document; 0 is the latest.
func (s *Store) Document(ctx context.Context, id string, kind workflow.Kind, version int) (Document, error) {
	return read(ctx, s, func(db *gorm.DB, d *Document) error {
		latest, err := latestVersion(db, id, kind)
		switch {
		case err != nil:
			return err
		case latest == 0:
			return fmt.Errorf("%s document of %s %w; `ry doc list %[2]s` shows what there is", kind, id, ErrNotFound)
		case version > latest:
			return fmt.Errorf("version %d of the %s of %s %w; the latest is %d", version, kind, id, ErrNotFound, latest)
		case version == 0:
			version = latest
		}
		return db.Where(&Document{Bead: id, Kind: kind, Version: version}).Find(d).Error
	})
}

// Documents lists every version of a bead's documents, oldest first, without their bodies.
func (s *Store) Documents(ctx context.Context, id string) ([]Document, error) {
	return read(ctx, s, func(db *gorm.DB, docs *[]Document) error {
		return db.Omit("body").Where("bead = ?", id).Order("created_at, kind, version").Find(docs).Error
	})
}

// bringOwn stores the documents that a user gave with a new bead, and sets where it starts.
func (c *creation) bringOwn(b *Bead, spec bead.Spec) error {
	b.Workflow, b.KeepPolicy = spec.Workflow, bead.KeepAuto
	if parent := c.Beads[b.Parent]; b.Workflow == "" && parent != nil {
		workflow.Inherit(b, parent)
	}
	if b.Workflow == "" {
		b.Workflow, b.Flow.Inherited = c.naming.workflow(b.Track), true
	}
	b.Flow.OwnResearch, b.Flow.OwnPlan = spec.Research != "", spec.Plan != ""
	b.Phase = workflow.First(b)
	if spec.Research != "" {
		if _, err := c.putDocument(b, workflow.ResearchDoc, spec.Research); err != nil {
			return err
		}
	}
	if spec.Plan == "" {
		return nil
	}
	_, err := c.putDocument(b, workflow.PlanDoc, spec.Plan)
	return err
}
