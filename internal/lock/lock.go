// Package lock records what a build was made from, and holds later builds to it.
package lock

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/manifest"
	"github.com/kubeparcel/kubeparcel/internal/plan"
	"github.com/kubeparcel/kubeparcel/internal/platform"
	"github.com/kubeparcel/kubeparcel/internal/render"
	"github.com/kubeparcel/kubeparcel/internal/source"
	"github.com/kubeparcel/kubeparcel/internal/version"
)

// Lock is the contents of a lock file.
type Lock struct {
	Schema int `json:"schema"`
	Settings
	Packages []Entry `json:"packages"`
	path     string
}

// Settings are what decides the packages' bytes, beside the targets and their binaries.
type Settings struct {
	Kubeparcel  string             `json:"kubeparcel"`
	Catalog     string             `json:"catalog"` // its digest
	Compression render.Compression `json:"compression"`
	// Time is SOURCE_DATE_EPOCH, if that was set.
	Time time.Time `json:"time,omitzero"`
}

// Entry holds the binaries of one package, version and architecture. Both formats share it.
type Entry struct {
	Package string          `json:"package"`
	Version version.Version `json:"version"`
	Arch    platform.Arch   `json:"arch"`
	Inputs  []source.Input  `json:"inputs"`
}

func compareEntries(a, b Entry) int {
	return cmp.Or(cmp.Compare(a.Package, b.Package), a.Version.Compare(b.Version), cmp.Compare(a.Arch, b.Arch))
}

// New returns the lock of a finished build.
func New(settings Settings, built []manifest.Manifest) *Lock {
	entries := []Entry{}
	for _, m := range built {
		if len(m.Inputs) > 0 {
			entries = append(entries, Entry{m.Package, m.Version, m.Arch, m.Inputs})
		}
	}
	slices.SortFunc(entries, compareEntries)
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return compareEntries(a, b) == 0 })
	return &Lock{Schema: schema, Settings: settings, Packages: entries}
}

// Check refuses settings other than the locked ones. Another kubeparcel with the same catalog
// gives the same contents but perhaps other bytes, which is worth a note.
func (l *Lock) Check(now Settings) (notes []string, err error) {
	var errs []error
	if now.Catalog != l.Catalog {
		errs = append(errs, fmt.Errorf("%s: the catalog's digest is %s, but the lock says %s; "+
			"use kubeparcel %s with the --catalog and --set of that build, or start a new lock", l.path, now.Catalog, l.Catalog, l.Kubeparcel))
	}
	if now.Compression != l.Compression {
		errs = append(errs, fmt.Errorf("%s: the compression is %s, but the lock says %[3]s; pass --compression %[3]s", l.path, now.Compression, l.Compression))
	}
	if l.Time.IsZero() && !now.Time.IsZero() {
		errs = append(errs, fmt.Errorf("%s: SOURCE_DATE_EPOCH is set, and was not for the locked build; unset it", l.path))
	} else if !now.Time.Equal(l.Time) {
		errs = append(errs, fmt.Errorf("%s: the locked build had another time stamp; set SOURCE_DATE_EPOCH=%d", l.path, l.Time.Unix()))
	}
	if now.Kubeparcel != l.Kubeparcel {
		notes = append(notes, fmt.Sprintf("kubeparcel %s wrote %s, and this is %s; only the same version is sure to give the same bytes",
			l.Kubeparcel, l.path, now.Kubeparcel))
	}
	return notes, errors.Join(errs...)
}

// Inputs returns the binaries that a target must be built from.
func (l *Lock) Inputs(target plan.Target) ([]source.Input, error) {
	wanted := Entry{Package: target.Package(), Version: target.Version, Arch: target.Arch}
	if i := slices.IndexFunc(l.Packages, func(e Entry) bool { return compareEntries(e, wanted) == 0 }); i >= 0 {
		return l.Packages[i].Inputs, nil
	}
	return nil, fmt.Errorf("%s does not lock %s %s for %s; build only what it lists, or start a new lock",
		l.path, wanted.Package, wanted.Version.Upstream(), wanted.Arch)
}
