package catalog

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// KubeletChanges is how a minor's kubelet differs from the one before.
type KubeletChanges struct {
	// The kubelet that the flags and feature gates were read from. Leave it out if the lists may be incomplete.
	ReadFrom version.Version `yaml:"readFrom,omitempty"`
	// Flags that work from this minor on. The oldest minor lists all of its flags.
	AddedFlags []string `yaml:"addedFlags,omitempty"`
	// Flags that make the kubelet exit from this minor on.
	RemovedFlags []string `yaml:"removedFlags,omitempty"`
	// Values that make the kubelet exit from this minor on, each written as --flag=value.
	RemovedValues []FlagValue `yaml:"removedValues,omitempty"`
	// Feature gates that exist from this minor on. The oldest minor lists all of its gates.
	AddedGates []Gate `yaml:"addedGates,omitempty"`
	// Feature gates that make the kubelet exit from this minor on.
	RemovedGates []Gate `yaml:"removedGates,omitempty"`
	// Feature gates that allow only one value from this minor on, each written as Name=true or Name=false.
	LockedGates []GateValue `yaml:"lockedGates,omitempty"`
	// Unit directives and KubeletConfiguration fields that are safe from this minor on.
	AddedSettings []string `yaml:"addedSettings,omitempty"`
	// From this minor on, the kubelet by default refuses to start on cgroup v1.
	RefusesCgroupV1 bool `yaml:"refusesCgroupV1,omitempty"`
	// From this minor on, the kubelet by default takes its cgroup driver from a runtime that names one.
	AsksCgroupDriver bool `yaml:"asksCgroupDriver,omitempty"`
}

// KubeletFacts is what one minor's kubelet accepts. It is the sum of the KubeletChanges of all minors up to that one.
type KubeletFacts struct {
	Complete         bool // the lists were read from a real kubelet of this minor
	Flags            []string
	DroppedFlags     []string
	DroppedValues    []string
	Gates            []string
	DroppedGates     []string
	LockedGates      []string
	LaterSettings    []string // settings that only a newer kubelet accepts
	RefusesCgroupV1  bool
	AsksCgroupDriver bool
}

// Kubelet returns the facts of a minor's kubelet. A minor older than the catalog is judged as its oldest.
func (c *Catalog) Kubelet(minor version.Minor) KubeletFacts {
	var facts KubeletFacts
	for i, versionFile := range c.VersionFiles {
		changes := versionFile.Kubelet
		if i > 0 && versionFile.Minor.Compare(minor) > 0 {
			facts.LaterSettings = append(facts.LaterSettings, changes.AddedSettings...)
			continue
		}

		facts.Flags = without(append(facts.Flags, changes.AddedFlags...), changes.RemovedFlags)
		facts.DroppedFlags = append(without(facts.DroppedFlags, changes.AddedFlags), changes.RemovedFlags...)
		facts.DroppedValues = append(facts.DroppedValues, asStrings(changes.RemovedValues)...)

		added, removed := asStrings(changes.AddedGates), asStrings(changes.RemovedGates)
		facts.Gates = without(append(facts.Gates, added...), removed)
		facts.DroppedGates = append(without(facts.DroppedGates, added), removed...)
		facts.LockedGates = append(facts.LockedGates, asStrings(changes.LockedGates)...)

		facts.Complete = versionFile.Minor == minor && !changes.ReadFrom.IsZero()
		facts.RefusesCgroupV1 = facts.RefusesCgroupV1 || changes.RefusesCgroupV1
		facts.AsksCgroupDriver = facts.AsksCgroupDriver || changes.AsksCgroupDriver
	}
	return facts
}

// FlagValue is a kubelet's flag with one of its values.
type FlagValue string

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *FlagValue) UnmarshalText(text []byte) error {
	*f = FlagValue(text)
	return checkForm(text, flagWithValue, "a flag with a value", "--cloud-provider=aws")
}

// Gate is the name of a feature gate.
type Gate string

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Gate) UnmarshalText(text []byte) error {
	*g = Gate(text)
	return checkForm(text, gateName, "a feature gate", "NodeSwap")
}

// GateValue is a feature gate with one of its two values.
type GateValue string

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *GateValue) UnmarshalText(text []byte) error {
	*g = GateValue(text)
	return checkForm(text, gateWithValue, "a feature gate with its value", "NodeSwap=true")
}

var (
	flagWithValue = regexp.MustCompile(`^--[a-z0-9-]+=\S+$`)
	gateName      = regexp.MustCompile(`^\w+$`)
	gateWithValue = regexp.MustCompile(`^\w+=(true|false)$`)
)

func checkForm(text []byte, form *regexp.Regexp, what, example string) error {
	if !form.Match(text) {
		return fmt.Errorf("%q is not %s; write it like %s", text, what, example)
	}
	return nil
}

func asStrings[T ~string](list []T) []string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = string(item)
	}
	return texts
}

func without(list, unwanted []string) []string {
	return slices.DeleteFunc(list, func(item string) bool { return slices.Contains(unwanted, item) })
}
