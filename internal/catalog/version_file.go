package catalog

import (
	"fmt"
	"regexp"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/image"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// VersionFile holds what is true of one Kubernetes minor. The file's name gives the minor.
type VersionFile struct {
	Header
	Minor version.Minor `yaml:"-"`
	// The patch release that is built when a command names only the minor.
	Patch version.Version `yaml:"patch,omitempty"`
	// The day of the .0 release.
	Released Date `yaml:"released,omitempty"`
	// The last day of upstream support.
	EndOfLife Date `yaml:"endOfLife,omitempty"`
	// The versions of the projects that ship beside this minor. Leave out what is not known.
	Companions map[string]version.Version `yaml:"companions,omitempty"`
	// The oldest tested release of each containerd series.
	Containerd []version.Version `yaml:"containerd,omitempty"`
	// The tag of the pause image that this minor's kubeadm pulls.
	Pause ImageTag `yaml:"pause,omitempty"`
	// For each patch, the etcd, coredns and pause that its kubeadm runs, each as NAME:TAG.
	Images map[version.Version][]image.Name `yaml:"images,omitempty"`
	// Where this minor's kubeadm records the CRI socket.
	CRISocket SocketFile `yaml:"criSocket,omitempty"`
	// The last kubeadm of this minor whose upgrade fails if kubeadm-flags.env holds no flag.
	KubeadmNeedsFlagsUpTo version.Version `yaml:"kubeadmNeedsFlagsUpTo,omitempty"`
	// How the kubelet differs from the minor before.
	Kubelet KubeletChanges `yaml:"kubelet,omitempty"`
}

// ImageTag is the tag of a container image, such as 3.10.1.
type ImageTag string

var imageTag = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *ImageTag) UnmarshalText(text []byte) error {
	if !imageTag.Match(text) {
		return fmt.Errorf("%q is not an image's tag, such as 3.10.1", text)
	}

	*t = ImageTag(text)
	return nil
}

// Fact is a key that a version file may lack, and that expressions read under `kubernetes`.
type Fact string

// The facts.
const (
	PauseFact     Fact = "pause"
	CRISocketFact Fact = "criSocket"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Fact) UnmarshalText(text []byte) error {
	return oneOf(f, text, []Fact{PauseFact, CRISocketFact})
}

// Lacks reports whether the fact is unknown for this minor.
func (f *VersionFile) Lacks(fact Fact) bool {
	return fact == PauseFact && f.Pause == "" || fact == CRISocketFact && f.CRISocket == ""
}

// SkewPolicy is versions/skew.yaml.
type SkewPolicy struct {
	Header
	// Where several rules for one pair apply, the last one counts.
	Rules []SkewRule `yaml:"rules,omitempty"`
}

// SkewRule says how far one component's minor may be from another's.
type SkewRule struct {
	Pos yamlfile.Pos `yaml:"-"`
	// The component that the rule limits.
	Component Component `yaml:"component"`
	// The component that it is measured against.
	Against Component `yaml:"against"`
	// How many minors older it may be.
	Older int `yaml:"older"`
	// How many minors newer it may be.
	Newer int `yaml:"newer"`
	// The rule applies to these versions of the "against" component.
	For version.Range `yaml:"for,omitempty"`
}

func (p SkewPolicy) rules() skew.Policy {
	rules := make(skew.Policy, len(p.Rules))
	for i, r := range p.Rules {
		rules[i] = skew.Rule{Component: skew.Component(r.Component), Against: skew.Component(r.Against), Older: r.Older, Newer: r.Newer, For: r.For}
	}
	return rules
}

// OverlayFile returns the path of the overlay's file for this minor. It is false if the minor has only a built-in file.
func (f *VersionFile) OverlayFile() (string, bool) {
	return f.Pos.File, !IsBuiltIn(f.Pos.File)
}

// EndedBy reports whether upstream support was over on the given day.
func (f *VersionFile) EndedBy(today time.Time) bool {
	return f.EndOfLife.IsOver(today)
}

// VersionFile returns the facts of a minor.
func (c *Catalog) VersionFile(minor version.Minor) (*VersionFile, error) {
	for _, versionFile := range c.VersionFiles {
		if versionFile.Minor == minor {
			return versionFile, nil
		}
	}
	return nil, fmt.Errorf("the catalog has no Kubernetes %[1]s (see `kubeparcel versions`); to add it, run `kubeparcel init DIR` and "+
		"`kubeparcel versions update --catalog DIR`, or write DIR/versions/%[1]s.yaml with the lines `schema: 1` and `patch: %[1]s.0`; then pass --catalog DIR", minor)
}
