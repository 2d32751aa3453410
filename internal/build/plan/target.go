package plan

import (
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/format"
	"github.com/kubeparcel/kubeparcel/internal/format/pkgfile"
	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/model/target"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Target is one package file.
type Target struct {
	Spec     *catalog.Spec
	Version  version.Version // the package's own
	Revision version.Revision
	Arch     platform.Arch
	Format   platform.Format

	// For lists the Kubernetes versions that asked for this target. It never affects the package's bytes.
	For []version.Version

	// Kubernetes is nil unless the package has the Kubernetes version. A package with a version of its own,
	// such as cri-tools, can serve several minors, so its bytes must not depend on any of them.
	Kubernetes *Facts
}

// Facts is what a package may know about its Kubernetes minor.
type Facts struct {
	VersionFile *catalog.VersionFile
	Kubelet     catalog.KubeletFacts

	// Windows gives, for each component, the minors that may run beside this package.
	// It is empty unless the package is itself a component of the skew policy, as kubelet is.
	Windows map[skew.Component]skew.Window
}

// Package returns the package's name.
func (t Target) Package() string { return t.Spec.Name.Value }

// Name returns what listings, progress and errors call the target.
func (t Target) Name() target.Name {
	return target.Name{Package: t.Package(), Version: t.Version, Arch: t.Arch, Format: t.Format}
}

func (t Target) String() string { return t.Name().String() }

// ID returns what a format needs to name the package.
func (t Target) ID() pkgfile.ID {
	return pkgfile.ID{Name: t.Package(), Epoch: t.Spec.Epoch, Version: t.Version, Revision: t.Revision, Arch: t.Arch}
}

// FileName returns the name that the format's own tools would give the file.
func (t Target) FileName() string { return format.Of(t.Format).FileName(t.ID()) }

// In returns the target with another catalog's spec and facts. It reports false if that catalog lacks the package or the minor.
func (t Target) In(c *catalog.Catalog) (Target, bool) {
	spec, ok := c.Specs[t.Package()]
	if !ok {
		return Target{}, false
	}

	t.Spec, t.Kubernetes = spec, nil
	if !spec.FollowsKubernetes() {
		return t, true
	}

	versionFile, err := c.VersionFile(t.Version.Minor())
	if err != nil {
		return Target{}, false
	}
	t.Kubernetes = factsOf(c, spec, versionFile)
	return t, true
}

// Serves returns the minors, each with its channel, in which the target is to be published.
func (t Target) Serves() []channel.Minor {
	minors := make([]channel.Minor, len(t.For))
	for i, v := range t.For {
		minors[i] = channel.MinorOf(v)
	}
	return channel.Sorted(minors)
}

func factsOf(c *catalog.Catalog, spec *catalog.Spec, versionFile *catalog.VersionFile) *Facts {
	self := skew.Instance{Component: spec.Component(), Minor: versionFile.Minor}

	windows := map[skew.Component]skew.Window{}
	for _, other := range skew.Components() {
		if window, ok := c.Skew.Window(self, other); ok {
			windows[other] = window
		}
	}

	return &Facts{VersionFile: versionFile, Kubelet: c.Kubelet(versionFile.Minor), Windows: windows}
}
