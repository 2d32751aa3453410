package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Request says what to plan.
type Request struct {
	Versions  []version.Version // of Kubernetes; with none, only packages that need no minor are planned
	Packages  []string          // empty: the specs that say `default: true`
	Arches    []platform.Arch
	Formats   []platform.Format
	Revisions map[string]version.Revision // by package; the key "" is for all others
	Pins      map[string]version.Version  // by package; a pin replaces the catalog's version
	Today     time.Time                   // for end-of-life notes; zero gives none
}

// Resolve reads a Kubernetes version. A bare minor stands for the patch release that the catalog names for it.
func Resolve(c *catalog.Catalog, text string) (version.Version, error) {
	minor, err := version.ParseMinor(text)
	if err != nil {
		return version.Parse(text)
	}

	versionFile, err := c.VersionFile(minor)
	if err != nil {
		return version.Version{}, err
	}
	return versionFile.Patch, nil
}

// CheckNames refuses a request that names an unknown package, or pins one that cannot be pinned.
func CheckNames(c *catalog.Catalog, request Request) error {
	pinned := slices.Sorted(maps.Keys(request.Pins))
	revised := slices.Sorted(maps.Keys(request.Revisions))

	for _, name := range slices.Concat(request.Packages, pinned, revised) {
		if name == "" { // the revision of all other packages
			continue
		}
		if _, err := c.Spec(name); err != nil {
			return err
		}
	}

	for _, name := range pinned {
		if c.Specs[name].FollowsKubernetes() {
			return fmt.Errorf("%s has the Kubernetes version, so it cannot be pinned; build that version with --package %s", name, name)
		}
	}
	return nil
}

// specs returns the specs that the request asks for.
func (r Request) specs(c *catalog.Catalog) []*catalog.Spec {
	var specs []*catalog.Spec
	for _, name := range c.SpecNames() {
		isNamed := slices.Contains(r.Packages, name) || slices.Contains(r.Packages, c.Specs[name].FamilyName())
		isDefault := len(r.Packages) == 0 && c.Specs[name].Default
		if isNamed || isDefault {
			specs = append(specs, c.Specs[name])
		}
	}
	return specs
}

// NeedsMinor names a requested package whose version only a Kubernetes minor can give.
func (r Request) NeedsMinor(c *catalog.Catalog) (string, bool) {
	for _, spec := range r.specs(c) {
		if r.needsMinor(spec) {
			return spec.Name.Value, true
		}
	}
	return "", false
}

func (r Request) needsMinor(spec *catalog.Spec) bool {
	_, isCompanion := spec.Companion()
	_, isPinned := r.Pins[spec.Name.Value]
	return spec.FollowsKubernetes() || isCompanion && !isPinned
}
