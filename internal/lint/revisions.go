package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// checkRevisions finds entries whose version looks like a typing slip, after which a build quietly keeps the old revision.
// It is a fault if no build can have that version. It is a note if one could, with --pin or a patch that the catalog does not know yet.
func checkRevisions(c *catalog.Catalog) (faults yamlfile.Faults, notes []Note) {
	for _, revision := range c.Revisions {
		known, canBePinned := knownVersions(c, revision)
		if len(known) == 0 || slices.ContainsFunc(known, func(v version.Version) bool { return reaches(revision.Version, v) }) {
			continue
		}

		message := fmt.Sprintf("revision %s is for the version %s, which matches none of %s", revision.Revision, revision.Version, listVersions(known))
		if canBePinned || slices.ContainsFunc(known, func(v version.Version) bool { return revision.Version.Touches(v.Minor(), maxPatch) }) {
			notes = append(notes, Note{File: revision.Pos.String(), Message: message, Command: "kubeparcel versions"})
		} else {
			faults.Add(revision.Pos, "%s; correct it, or delete the entry", message)
		}
	}
	return faults, notes
}

const maxPatch = 999

// reaches reports whether a range has a version, or an earlier patch of it, whose entry is history.
func reaches(r version.Range, v version.Version) bool {
	return r.Contains(v) || r.Touches(v.Minor(), v.Patch())
}

// knownVersions returns the versions that the catalog has for an entry's packages, and whether one that it names can have any other.
func knownVersions(c *catalog.Catalog, revision catalog.Revision) (known []version.Version, canBePinned bool) {
	for name, spec := range c.Specs {
		isNamed := slices.Contains(revision.Package, name)
		if len(revision.Package) > 0 && !isNamed {
			continue
		}

		canBePinned = canBePinned || isNamed && !spec.FollowsKubernetes()
		for _, versionFile := range c.VersionFiles {
			if v, ok := spec.VersionFor(versionFile, versionFile.Patch); ok {
				known = append(known, v)
			}
		}
	}

	slices.SortFunc(known, version.Version.Compare)
	return slices.CompactFunc(known, version.Version.Equal), canBePinned
}

func listVersions(versions []version.Version) string {
	texts := make([]string, len(versions))
	for i, v := range versions {
		texts[i] = v.Upstream()
	}
	return strings.Join(texts, ", ")
}
