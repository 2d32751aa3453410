// Package plan expands a request into targets. It is pure: no clock, network or disk.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Plan is the answer to a request.
type Plan struct {
	Targets []Target // sorted, each once
	Notes   []string

	// Unpinned has an error for each package that is left out because its version is not known, or is one that its spec cannot package,
	// or because one of its values needs a fact that the minor's file lacks.
	Unpinned []error
}

type planner struct {
	Plan
	catalog *catalog.Catalog
	request Request
	byName  map[string]int // index into Targets

	unsupported []string // what was asked for, and a spec's `only` leaves out
}

// Make plans a request.
func Make(c *catalog.Catalog, request Request) (Plan, error) {
	if err := CheckNames(c, request); err != nil {
		return Plan{}, err
	}

	specs := request.specs(c)
	p := planner{catalog: c, request: request, byName: map[string]int{}}
	if len(request.Versions) == 0 {
		p.addWithoutMinor(specs)
	}
	for _, v := range request.Versions {
		versionFile, err := c.VersionFile(v.Minor())
		if err != nil {
			return Plan{}, err
		}

		if versionFile.EndedBy(request.Today) {
			p.note(fmt.Sprintf("Kubernetes %s reached its end of life on %s and gets no more fixes", versionFile.Minor, versionFile.EndOfLife))
		}
		for _, spec := range specs {
			p.addPackage(spec, v, versionFile)
		}
	}

	if len(p.Targets) == 0 && len(p.Unpinned) == 0 && len(p.unsupported) > 0 {
		return Plan{}, fmt.Errorf("there is nothing to build: %s", strings.Join(p.unsupported, "; "))
	}
	p.Notes = append(p.Notes, p.unsupported...)

	slices.SortFunc(p.Targets, func(a, b Target) int { return a.Name().Compare(b.Name()) })
	return p.Plan, nil
}

func (p *planner) note(text string) {
	if !slices.Contains(p.Notes, text) {
		p.Notes = append(p.Notes, text)
	}
}

// addWithoutMinor plans the packages that have a version of their own. Their targets serve no minor in particular.
func (p *planner) addWithoutMinor(specs []*catalog.Spec) {
	for _, spec := range specs {
		if !p.request.needsMinor(spec) {
			p.addPackage(spec, version.Version{}, nil)
		}
	}
}

func (p *planner) addPackage(spec *catalog.Spec, kubernetes version.Version, versionFile *catalog.VersionFile) {
	if spec.IsOfOneMinor() && spec.Family.Minor != kubernetes.Minor() {
		if slices.Contains(p.request.Packages, spec.Name.Value) && !slices.ContainsFunc(p.request.Versions, func(v version.Version) bool { return v.Minor() == spec.Family.Minor }) {
			p.unsupported = append(p.unsupported, fmt.Sprintf("%s is not packaged for Kubernetes %s", spec.Name.Value, kubernetes.Upstream()))
		}
		return
	}

	own, known := p.ownVersion(spec, kubernetes, versionFile)
	if !known {
		p.Unpinned = append(p.Unpinned, fmt.Errorf("%[1]s: the catalog does not know its version for Kubernetes %[2]s; "+
			"give it with --pin %[1]s=VERSION, or leave the package out with --package", spec.Name.Value, kubernetes.Upstream()))
		return
	}

	if !spec.Only.Version.Contains(own) {
		p.Unpinned = append(p.Unpinned, fmt.Errorf("%s: its spec packages only the versions %s, and not %s; "+
			"choose one of those, or leave the package out with --package", spec.Name.Value, spec.Only.Version, own.Upstream()))
		return
	}

	if err := cmp.Or(checkFacts(p.catalog, spec, versionFile), checkImages(p.catalog, spec, versionFile, own)); err != nil {
		if !slices.ContainsFunc(p.Unpinned, func(other error) bool { return other.Error() == err.Error() }) {
			p.Unpinned = append(p.Unpinned, err)
		}
		return
	}
	if text, hasEnded := p.catalog.NoteOnEnd(spec, own, p.request.Today); hasEnded {
		p.note(text)
	}

	target := Target{Spec: spec, Version: own, Revision: p.revision(spec, own)}
	if spec.FollowsKubernetes() {
		target.Kubernetes = factsOf(p.catalog, spec, versionFile)
	}

	arches := []platform.Arch{platform.All}
	if p.catalog.DependsOnArch(spec) {
		arches = supported(p, spec, p.request.Arches, spec.Only.Arch)
	}
	formats := supported(p, spec, p.request.Formats, spec.Only.Format)

	for _, arch := range arches {
		for _, format := range formats {
			target.Arch, target.Format = arch, format
			p.add(target, kubernetes)
		}
	}
}

// checkFacts refuses a value that was set, and that would vanish for want of a fact.
func checkFacts(c *catalog.Catalog, spec *catalog.Spec, versionFile *catalog.VersionFile) error {
	if !spec.FollowsKubernetes() { // it sees no facts
		return nil
	}

	for _, declared := range spec.Values {
		if value := c.Values[declared.Name]; value != nil && value.Current != value.Default && versionFile.Lacks(declared.Needs) {
			return fmt.Errorf("%[1]s: %[2]s is set, and needs `%[3]s` of Kubernetes %[4]s, which the catalog does not know; "+
				"run `kubeparcel versions update`, or set `%[3]s` in the overlay's versions/%[4]s.yaml", spec.Name.Value, value.Name, declared.Needs, versionFile.Minor)
		}
	}
	return nil
}

// checkImages refuses a package of images whose tags are unknown, and with it the empty package that would require it.
func checkImages(c *catalog.Catalog, spec *catalog.Spec, versionFile *catalog.VersionFile, own version.Version) error {
	if !spec.FollowsKubernetes() {
		return nil
	}
	if spec.Family.Name != "" {
		spec = c.Specs[spec.Family.Name+"-"+versionFile.Minor.String()]
	}

	if _, err := versionFile.ImageTags(own); err != nil && spec.HasImages() {
		return fmt.Errorf("%s: %w", spec.FamilyName(), err)
	}
	return nil
}

// supported returns the formats or architectures of a request that a spec allows, and notes the others.
func supported[T ~string](p *planner, spec *catalog.Spec, asked, only []T) []T {
	var kept []T
	for _, choice := range asked {
		if len(only) == 0 || slices.Contains(only, choice) {
			kept = append(kept, choice)
		} else if text := fmt.Sprintf("%s is not packaged for %s", spec.Name.Value, choice); !slices.Contains(p.unsupported, text) {
			p.unsupported = append(p.unsupported, text)
		}
	}
	return kept
}

// add lists a target once, however many Kubernetes versions ask for it: two minors may share one version of cri-tools.
func (p *planner) add(target Target, kubernetes version.Version) {
	i, seen := p.byName[target.String()]
	if !seen {
		i = len(p.Targets)
		p.byName[target.String()] = i
		p.Targets = append(p.Targets, target)
	}

	if !kubernetes.IsZero() && !slices.ContainsFunc(p.Targets[i].For, kubernetes.Equal) {
		p.Targets[i].For = append(p.Targets[i].For, kubernetes)
	}
}

// ownVersion returns the version that a package has when it is built for a Kubernetes version, if that is known.
func (p *planner) ownVersion(spec *catalog.Spec, kubernetes version.Version, versionFile *catalog.VersionFile) (version.Version, bool) {
	if pin, ok := p.request.Pins[spec.Name.Value]; ok && !spec.FollowsKubernetes() {
		return pin, true
	}
	return spec.VersionFor(versionFile, kubernetes)
}

// revision returns the revision that the request gives, or else the highest that the catalog lists for this version.
func (p *planner) revision(spec *catalog.Spec, v version.Version) version.Revision {
	for _, key := range []string{spec.Name.Value, spec.FamilyName(), ""} {
		if n, ok := p.request.Revisions[key]; ok {
			return n
		}
	}

	highest := version.FirstRevision
	for _, revision := range p.catalog.Revisions {
		if revision.Covers(spec, v) && revision.Revision.Compare(highest) > 0 {
			highest = revision.Revision
		}
	}
	return highest
}
