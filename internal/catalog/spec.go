package catalog

import (
	"path"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Text is a field that remembers its file and line, so that a later stage can report a fault there. In a spec it may hold ${{ }}.
type Text = yamlfile.Text

// Kubernetes is the version of a spec whose package is versioned by Kubernetes itself.
const Kubernetes = "kubernetes"

// Spec describes one package. In an overlay it extends the built-in spec of the same name.
type Spec struct {
	Header
	// The package's name, which is also the file's name.
	Name Text `yaml:"name,omitempty"`
	// A package whose spec this one starts from, to ship the same software under another name.
	Extends Text `yaml:"extends,omitempty"`
	// "kubernetes", the name of a companion in versions/, or a literal version.
	Version Text `yaml:"version,omitempty"`
	// A number that outranks the version, for when versions have gone down. Once published, it can never be lowered.
	Epoch version.Epoch `yaml:"epoch,omitempty"`
	// Whether the package is built when --package is not given.
	Default bool `yaml:"default,omitempty"`
	// Gives each minor a package of its own, NAME-MINOR, so that several install side by side. NAME itself is then empty, and requires that of its version.
	PerMinor bool   `yaml:"perMinor,omitempty"`
	Family   Family `yaml:"-"`
	// The versions, formats and architectures that the spec can package. By default, all.
	Only Only `yaml:"only,omitempty"`
	// The day the packaging was written. It is the files' modification time, unless the release or the revision has a later date.
	Date Date `yaml:"date,omitempty"`
	// One line that says what the package is.
	Summary Text `yaml:"summary,omitempty"`
	// A paragraph or more.
	Description Text `yaml:"description,omitempty"`
	// The software's web page.
	Homepage Text `yaml:"homepage,omitempty"`
	// An SPDX identifier or expression. The text is packages/<name>/LICENSE, or else packages/licenses/<identifier>.
	License Text `yaml:"license,omitempty"`
	// Who holds the copyright.
	Copyright Text `yaml:"copyright,omitempty"`
	// Switches that kubeparcel.yaml and --set can change. Every spec sees every value.
	Values []Value `yaml:"values,omitempty"`
	// Where the binaries come from when --source is not given.
	Source Source `yaml:"source,omitempty"`
	// Packages that must be installed.
	Requires []Relation `yaml:"requires,omitempty"`
	// Packages that are installed by default, and may be removed.
	Recommends []Relation `yaml:"recommends,omitempty"`
	// Packages that go well with this one.
	Suggests []Relation `yaml:"suggests,omitempty"`
	// Other package names that this package provides.
	Provides []Relation `yaml:"provides,omitempty"`
	// Packages that cannot be installed beside this one.
	Conflicts []Relation `yaml:"conflicts,omitempty"`
	// Packages that installing this one removes.
	Replaces []Relation `yaml:"replaces,omitempty"`
	// The files, folders and links that the package ships.
	Contents []Content `yaml:"contents,omitempty"`
	// System users that are made before the files arrive, each with a group of its name.
	Users []User `yaml:"users,omitempty"`
	// Further system groups.
	Groups []Group `yaml:"groups,omitempty"`
	// The systemd units that the maintainer scripts enable, start, restart and stop.
	Services []Service `yaml:"services,omitempty"`
	// Flags for the kubelet, each as --name=value. They come before the site's own, so the site wins.
	KubeletFlags []Text `yaml:"kubeletFlags,omitempty"`
	// The parts of the maintainer scripts, in order.
	Scripts []Script `yaml:"scripts,omitempty"`
}

// Only limits the targets of a spec.
type Only struct {
	// A range of the package's own versions. Any other version is refused.
	Version version.Range `yaml:"version,omitempty"`
	// These package formats. A build leaves the others out.
	Format []platform.Format `yaml:"format,omitempty"`
	// These architectures. A build leaves the others out.
	Arch []platform.Arch `yaml:"arch,omitempty"`
}

// FollowsKubernetes reports whether the package's version is the Kubernetes version.
// Only such a package may see that version.
func (s *Spec) FollowsKubernetes() bool { return s.Version.Value == Kubernetes }

// Companion returns the name under which versions/ gives this package's version, if it does.
func (s *Spec) Companion() (string, bool) {
	_, err := version.Parse(s.Version.Value)
	return s.Version.Value, err != nil && !s.FollowsKubernetes()
}

// VersionFor returns the package's own version beside a Kubernetes version of a release, if the catalog knows it.
func (s *Spec) VersionFor(versionFile *VersionFile, kubernetes version.Version) (version.Version, bool) {
	if s.FollowsKubernetes() {
		return kubernetes, true
	}
	if companion, ok := s.Companion(); ok {
		v, known := versionFile.Companions[companion]
		return v, known
	}

	literal, err := version.Parse(s.Version.Value)
	return literal, err == nil
}

// Component returns the part that the package plays in the skew policy. That is its name, or else the component
// that it ships as a binary, so that a vendor's kubelet under another name has the kubelet's rules.
func (s *Spec) Component() skew.Component {
	names := []string{s.Name.Value}
	for _, content := range s.Contents {
		names = append(names, path.Base(content.Binary.Value))
	}

	// A package of several is held to the rules of the one that matters most to a node.
	for _, component := range []skew.Component{skew.Component(s.Name.Value), skew.Kubelet, skew.Kubeadm, skew.Kubectl} {
		if slices.Contains(skew.Components(), component) && slices.Contains(names, string(component)) {
			return component
		}
	}
	return skew.Component(s.Name.Value)
}
