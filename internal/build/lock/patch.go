package lock

import (
	"fmt"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// patchesOf returns the catalog's patch of each minor that the packages were built for.
func patchesOf(c *catalog.Catalog, packages []*render.Package) []version.Version {
	var minors []version.Minor
	for _, p := range packages {
		for _, v := range p.Target.For {
			minors = append(minors, v.Minor())
		}
	}

	var patches []version.Version
	for _, versionFile := range c.VersionFiles {
		if slices.Contains(minors, versionFile.Minor) {
			patches = append(patches, versionFile.Patch)
		}
	}

	return patches
}

// resolveMinors replaces each bare minor with the patch that it stood for when the lock was made.
// The notes name those for which the catalog has another patch by now.
func (l *Lock) resolveMinors(c *catalog.Catalog, versions []string) (resolved, notes []string) {
	resolved = slices.Clone(versions)
	for i, text := range versions {
		minor, err := version.ParseMinor(text)
		at := slices.IndexFunc(l.Patches, func(v version.Version) bool { return v.Minor() == minor })
		if err != nil || at < 0 {
			continue
		}

		versionFile, err := c.VersionFile(minor)
		if err == nil && !versionFile.Patch.Equal(l.Patches[at]) {
			resolved[i] = l.Patches[at].Upstream()
			notes = append(notes, fmt.Sprintf("in %s, %s stands for %s; to build %s, start a new lock", l.path, minor, resolved[i], versionFile.Patch.Upstream()))
		}
	}

	return resolved, notes
}
