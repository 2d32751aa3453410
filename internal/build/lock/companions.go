package lock

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// restoreCompanions gives the locked minors back the companions that `versions update` has raised since.
func (l *Lock) restoreCompanions(c *catalog.Catalog) (notes []string) {
	locked := l.companionVersions(c)

	for _, versionFile := range c.VersionFiles {
		if !slices.ContainsFunc(l.Patches, func(v version.Version) bool { return v.Minor() == versionFile.Minor }) {
			continue
		}

		for _, name := range slices.Sorted(maps.Keys(versionFile.Companions)) {
			now := versionFile.Companions[name]
			if then := newestUpTo(locked[name], now); !then.IsZero() && !then.Equal(now) {
				versionFile.Companions[name] = then
				notes = append(notes, fmt.Sprintf("in %s, Kubernetes %s has %s %s; to build %s, start a new lock",
					l.path, versionFile.Minor, name, then.Upstream(), now.Upstream()))
			}
		}
	}
	return notes
}

// companionVersions returns the versions that the lock has of each companion.
func (l *Lock) companionVersions(c *catalog.Catalog) map[string][]version.Version {
	versions := map[string][]version.Version{}
	for _, locked := range l.Targets {
		name, rest, _ := strings.Cut(locked.Target, "/")
		text, _, _ := strings.Cut(rest, "/")

		if v, err := version.Parse(text); err == nil && c.Specs[name] != nil {
			if companion, ok := c.Specs[name].Companion(); ok {
				versions[companion] = append(versions[companion], v)
			}
		}
	}
	return versions
}

// newestUpTo finds what a version was raised from. An update only goes up, so in a lock of several minors that is the nearest below.
func newestUpTo(versions []version.Version, limit version.Version) (newest version.Version) {
	for _, v := range versions {
		if v.Compare(limit) <= 0 && v.Compare(newest) > 0 {
			newest = v
		}
	}
	return newest
}
