// Package lint finds every fault of a catalog, by rendering all that it can give.
package lint

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/build/signature"
	"github.com/kubeparcel/kubeparcel/internal/build/source"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Check renders every package for every minor, architecture and format, and returns
// the faults with the number of targets. It also renders once with each boolean
// value flipped, to find the faults behind a switch.
func Check(c *catalog.Catalog) (yamlfile.Faults, int, error) {
	planned, err := plan.Make(c, everything(c))
	if err != nil {
		return nil, 0, err
	}

	withImages, err := plan.Make(c, everyPatchWithImages(c))
	if err != nil {
		return nil, 0, err
	}
	planned.Targets = append(planned.Targets, withImages.Targets...)
	narrowToTeam(c, planned.Targets)

	scripts := newScriptChecker()
	faults := append(checkSettings(c), checkTargets(c, scripts, planned.Targets)...)

	sample := oneArchEach(planned.Targets)
	for _, target := range sample {
		faults = append(faults, render.CheckDormant(c, target)...)
	}

	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		if value := c.Values[name]; value.IsBool() {
			before := value.Current
			value.Current = strconv.FormatBool(before != "true")
			faults = append(faults, checkTargets(c, scripts, sample)...)
			value.Current = before
		}
	}
	return append(faults, scripts.faults...).Sorted(), len(planned.Targets), nil
}

// checkSettings finds the faults in kubeparcel.yaml that loading the catalog does not look for.
func checkSettings(c *catalog.Catalog) yamlfile.Faults {
	_, sources := source.FromSettings(c)
	_, signers := signature.Load(c)
	_, compression := render.ChooseCompression(c, "")
	revisions, _ := checkRevisions(c)
	return slices.Concat(sources, signers, compression, revisions)
}

// everything asks for every target that the catalog can give.
func everything(c *catalog.Catalog) plan.Request {
	request := plan.Request{Packages: c.SpecNames(), Arches: platform.Arches(), Formats: platform.Formats(), Pins: map[string]version.Version{}}
	for _, versionFile := range c.VersionFiles {
		request.Versions = append(request.Versions, versionFile.Patch)
	}

	// A companion that no minor gives a version is built with --pin. Any version will do to check its spec.
	for name, spec := range c.Specs {
		companion, ok := spec.Companion()
		if ok && !slices.ContainsFunc(c.VersionFiles, func(f *catalog.VersionFile) bool { return !f.Companions[companion].IsZero() }) {
			request.Pins[name] = version.Minor{Major: 1}.First()
		}
	}
	return request
}

// everyPatchWithImages asks for the packages of images, which exist only for the patches whose tags are known.
func everyPatchWithImages(c *catalog.Catalog) plan.Request {
	request := plan.Request{Arches: []platform.Arch{platform.AMD64}, Formats: platform.Formats()}
	for _, versionFile := range c.VersionFiles {
		if patches := slices.SortedFunc(maps.Keys(versionFile.Images), version.Version.Compare); len(patches) > 0 && len(versionFile.Images[versionFile.Patch]) == 0 {
			request.Versions = append(request.Versions, patches[len(patches)-1])
		}
	}

	for _, name := range c.SpecNames() {
		if c.Specs[name].HasImages() {
			request.Packages = append(request.Packages, c.Specs[name].FamilyName())
		}
	}
	if len(request.Packages) == 0 {
		request.Versions = nil
	}
	return request
}

// narrowToTeam spares a package's kubelet flags the minors that the team does not build.
func narrowToTeam(c *catalog.Catalog, targets []plan.Target) {
	for i, target := range targets {
		if len(target.Spec.KubeletFlags) > 0 && target.Kubernetes == nil {
			targets[i].For = slices.DeleteFunc(slices.Clone(target.For), func(v version.Version) bool {
				return !slices.ContainsFunc(c.TeamVersionFiles(), func(f *catalog.VersionFile) bool { return f.Minor == v.Minor() })
			})
		}
	}
}

// oneArchEach keeps the first architecture of each package, which is enough for the checks that repeat the rendering.
func oneArchEach(targets []plan.Target) []plan.Target {
	first := map[string]platform.Arch{}
	for _, t := range targets {
		first[t.Package()] = cmp.Or(first[t.Package()], t.Arch)
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t plan.Target) bool { return t.Arch != first[t.Package()] })
}

func checkTargets(c *catalog.Catalog, scripts *scriptChecker, targets []plan.Target) yamlfile.Faults {
	packages, faults := render.Each(c, targets)
	scripts.checkAll(packages)

	found := refusals{}
	for _, p := range packages {
		found.checkDropIns(c, p)
		faults = slices.Concat(faults, checkNodeSettings(c, p), checkLicense(c, p))
	}
	return slices.Concat(faults, found.faults(), checkSharedPaths(packages))
}
