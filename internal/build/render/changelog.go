package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Change is one entry of a package's changelog.
type Change struct {
	Revision version.Revision
	Time     time.Time
	Notes    []string
}

// changelog returns, newest first, an entry for the first revision, one for each revision that the
// catalog describes, and one for the revision being built. Its dates come from the catalog and
// never from the clock, so that a build is reproducible.
func (r *renderer) changelog() []Change {
	changes := []Change{r.firstChange()}
	for _, revision := range r.revisionsSoFar() {
		changes = addRevision(changes, revision)
	}

	for i, change := range changes {
		if len(change.Notes) == 0 {
			changes[i].Notes = []string{fmt.Sprintf("Revision %s of the packaging.", change.Revision)}
		}
	}

	slices.Reverse(changes)
	return changes
}

// firstChange has the spec's date, or that of the minor's release if that is later.
func (r *renderer) firstChange() Change {
	date := r.target.Spec.Date.Time()
	if r.target.Kubernetes != nil {
		date = later(date, r.target.Kubernetes.VersionFile.Released.Time())
	}

	note := fmt.Sprintf("Package %s %s.", r.target.Package(), r.target.Version)
	return Change{Revision: version.FirstRevision, Time: date, Notes: []string{note}}
}

// revisionsSoFar returns the catalog's revisions of this package version, oldest first. They end with
// the one being built, which the catalog may not know: it can come from --revision.
func (r *renderer) revisionsSoFar() []catalog.Revision {
	var revisions []catalog.Revision
	for _, revision := range r.catalog.Revisions {
		if revision.Covers(r.target.Spec, r.target.Version) && revision.Revision.Compare(r.target.Revision) <= 0 {
			revisions = append(revisions, revision)
		}
	}

	slices.SortStableFunc(revisions, func(a, b catalog.Revision) int { return a.Revision.Compare(b.Revision) })
	return append(revisions, catalog.Revision{Revision: r.target.Revision})
}

// addRevision starts an entry, or adds to the last one if that is of the same revision.
func addRevision(changes []Change, revision catalog.Revision) []Change {
	if previous := changes[len(changes)-1]; previous.Revision != revision.Revision {
		// Debian's tools want each entry to be later than the one before.
		changes = append(changes, Change{Revision: revision.Revision, Time: previous.Time.Add(time.Second)})
	}

	last := &changes[len(changes)-1]
	last.Time = later(last.Time, revision.Date.Time())
	if note := strings.TrimSpace(revision.Note.Value); note != "" {
		last.Notes = append(last.Notes, note)
	}
	return changes
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
