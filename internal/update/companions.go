package update

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/build/source"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Companion is a change to one minor's companion, or what kept the update from finding its newest version, or both.
type Companion struct {
	Minor   version.Minor   `json:"minor"`
	Name    string          `json:"name"`
	Catalog version.Version `json:"catalog,omitzero"` // before the update
	Version version.Version `json:"version,omitzero"` // zero if it stays
	From    string          `json:"from,omitempty"`
	Problem string          `json:"problem,omitempty"`
}

// after returns the companion's version once the update is written. It is zero if that is unknown.
func (c *Companion) after() version.Version {
	if c.Version.IsZero() {
		return c.Catalog
	}
	return c.Version
}

// raise takes a version unless that would be no step up.
func (c *Companion) raise(v version.Version, from string) {
	if !v.IsZero() && v.Compare(c.after()) > 0 {
		c.Version, c.From = v, from
	}
}

// companionSearch holds what the searches for all companions share.
type companionSearch struct {
	catalog *catalog.Catalog
	builtIn *catalog.Catalog // the same edition without the overlay
	finder  *source.Finder
	today   time.Time
}

// run returns the companions that change or have a problem, by name and then by minor.
// A failed look-up is recorded and not returned, so that it keeps nothing else from its update.
func (s companionSearch) run(ctx context.Context, patches []Patch) []Companion {
	names := s.catalog.CompanionNames()
	byName := make([][]Companion, len(names))

	var group sync.WaitGroup
	for i, name := range names {
		t := tracker{s, name, s.catalog.Companions[name], newReleases(s.catalog, s.finder, name), map[version.Minor]version.Version{}}
		group.Go(func() { byName[i] = t.follow(ctx, patches) })
	}
	group.Wait()

	return append([]Companion{}, slices.Concat(byName...)...)
}

// tracker decides one companion's version for each minor.
type tracker struct {
	companionSearch
	name     string
	rules    catalog.Companion
	releases *releases
	versions map[version.Minor]version.Version // each minor's, as far as the update has come
}

func (t tracker) follow(ctx context.Context, patches []Patch) []Companion {
	for _, versionFile := range t.catalog.VersionFiles {
		t.versions[versionFile.Minor] = versionFile.Companions[t.name]
	}

	var changed []Companion
	for _, patch := range patches {
		companion := t.decide(ctx, patch)
		if t.versions[patch.Minor] = companion.after(); !companion.Version.IsZero() || companion.Problem != "" {
			changed = append(changed, companion)
		}
	}
	return changed
}

func (t tracker) decide(ctx context.Context, patch Patch) Companion {
	c := Companion{Minor: patch.Minor, Name: t.name, Catalog: patch.versionFile.Companions[t.name]}
	if c.Catalog.IsZero() {
		t.carryOver(&c, patch)
	}

	stated := patch.stated(t.rules.StatedAs)
	if c.after().IsZero() {
		c.raise(stated, patch.dependencies.From.String())
	}

	switch current := c.after(); {
	case current.IsZero() && t.isBuiltIn():
		c.Problem = "its version is unknown; set it under `companions` in the minor's file in versions/"
	case current.IsZero(), t.catalog.Holds(t.name):
	case len(t.releases.downloads(current)) == 0 && t.releases.failure == nil:
		t.takeBuiltIn(&c)
	default:
		t.search(ctx, &c, stated)
	}
	return c
}

// carryOver starts a minor with the version of the minor before. A team may leave its own companion out of a minor on purpose.
func (t tracker) carryOver(c *Companion, patch Patch) {
	if patch.Outcome != Added && !t.isBuiltIn() {
		return
	}

	var before version.Minor
	for minor := range t.versions {
		if minor.Compare(c.Minor) < 0 && minor.Compare(before) > 0 {
			before = minor
		}
	}
	c.raise(t.versions[before], "Kubernetes "+before.String())
}

func (t tracker) isBuiltIn() bool {
	return slices.ContainsFunc(t.releases.packages, func(name string) bool { return catalog.IsBuiltIn(t.catalog.Specs[name].Version.Pos.File) })
}

// takeBuiltIn is for a package that has no downloads, such as kubens. A version that an earlier
// update wrote into the overlay must not hide that of a newer kubeparcel.
func (t tracker) takeBuiltIn(c *Companion) {
	if versionFile, err := t.builtIn.VersionFile(c.Minor); err == nil && t.isBuiltIn() {
		c.raise(versionFile.Companions[t.name], "the built-in catalog")
	}
}

// search raises a companion to what the sources have, or says why it cannot.
func (t tracker) search(ctx context.Context, c *Companion, stated version.Version) {
	current := c.after()
	if slices.ContainsFunc(t.releases.downloads(current), func(d source.Download) bool { return !d.CanProbe() }) {
		t.mention(c, "no newer version is looked for, since its spec has a sha256, or no url with the version in it")
		return
	}

	newest := t.newest(ctx, current, t.laterStarts(c.Minor, current, stated))
	switch {
	case t.releases.failure != nil:
		c.Problem = "its newest version is unknown: " + t.releases.failure.Error()
	case newest.version.IsZero():
		t.mention(c, cmp.Or(newest.partial, "its newest version is unknown, since no source has its releases in the official site's layout"))
	case current != current.WithoutSuffix():
		if newest.version.Compare(current) > 0 {
			c.Problem = fmt.Sprintf("%s is out, and the vendor build stays; change it by hand once you have a newer one", newest.version.Upstream())
		}
	default:
		c.raise(newest.version, newest.place)
		c.Problem = newest.partial
	}

	switch series := c.after().Minor(); {
	case c.Problem != "" && !newest.version.IsZero(), t.releases.failure != nil:
	case t.hasEnded(ctx, series):
		t.mention(c, fmt.Sprintf("%s gets no more fixes, and no source has a later series that does", series))
	case stated.Compare(c.after()) > 0:
		t.mention(c, fmt.Sprintf("Kubernetes is tested with %s, which no source has yet", stated.Upstream()))
	}
}

// mention records a problem only for a team that builds the companion. A mirror need not hold any other.
func (t tracker) mention(c *Companion, problem string) {
	listed := catalog.Words(t.catalog.Defaults.Packages)
	isBuilt := func(name string) bool {
		return slices.ContainsFunc(listed, func(word string) bool { return strings.EqualFold(word, name) }) || len(listed) == 0 && t.catalog.Specs[name].Default
	}

	if slices.ContainsFunc(t.releases.packages, isBuilt) {
		c.Problem = problem
	}
}
