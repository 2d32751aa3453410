package catalog

import (
	"maps"
	"slices"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// MinorSummary is what `kubeparcel versions` says about one minor.
type MinorSummary struct {
	Minor      version.Minor              `json:"minor"`
	Patch      string                     `json:"patch"`
	Released   string                     `json:"released,omitempty"`
	EndOfLife  string                     `json:"endOfLife,omitempty"`
	Supported  bool                       `json:"supported"`
	Companions map[string]version.Version `json:"companions"`
}

// Minors summarizes every minor, oldest first.
func (c *Catalog) Minors(today time.Time) []MinorSummary {
	minors := make([]MinorSummary, len(c.VersionFiles))
	for i, versionFile := range c.VersionFiles {
		minors[i] = MinorSummary{
			Minor:      versionFile.Minor,
			Patch:      versionFile.Patch.Upstream(),
			Released:   versionFile.Released.String(),
			EndOfLife:  versionFile.EndOfLife.String(),
			Supported:  !versionFile.EndedBy(today),
			Companions: map[string]version.Version{},
		}
		maps.Copy(minors[i].Companions, versionFile.Companions)
	}

	return minors
}

// CompanionNames returns, sorted, the companions that some spec takes its version from.
func (c *Catalog) CompanionNames() []string {
	var names []string
	for _, spec := range c.Specs {
		if name, ok := spec.Companion(); ok {
			names = append(names, name)
		}
	}

	slices.Sort(names)
	return slices.Compact(names)
}
