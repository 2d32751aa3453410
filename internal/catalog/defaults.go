package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Defaults is the part of kubeparcel.yaml that says what a team builds. A flag replaces the setting of its name.
type Defaults struct {
	// The minors that are built when a command names no version.
	Minors []Text `yaml:"minors,omitempty"`
	// The architectures, as for --arch.
	Arches []Text `yaml:"arches,omitempty"`
	// The package formats, as for --format.
	Formats []Text `yaml:"formats,omitempty"`
	// The packages, as for --package.
	Packages []Text `yaml:"packages,omitempty"`
	// The payload's compression, as for --compression.
	Compression Text `yaml:"compression,omitempty"`
}

// Words returns the entries of a list of names. Like a flag's value, an entry may hold several, with commas or spaces between.
func Words(list []Text) []string {
	var words []string
	for _, entry := range list {
		words = append(words, strings.Fields(strings.ReplaceAll(entry.Value, ",", " "))...)
	}
	return words
}

// TeamVersionFiles returns those of the minors that the settings list, or else all, oldest first.
func (c *Catalog) TeamVersionFiles() []*VersionFile {
	listed := Words(c.Defaults.Minors)
	return slices.DeleteFunc(slices.Clone(c.VersionFiles), func(versionFile *VersionFile) bool {
		return len(listed) > 0 && !slices.ContainsFunc(listed, func(text string) bool {
			minor, _ := version.ParseMinor(text)
			return minor == versionFile.Minor
		})
	})
}

// AwaitedMinors returns the minors that the settings list, and that come after the catalog's last.
func (c *Catalog) AwaitedMinors() []version.Minor {
	var awaited []version.Minor
	for _, text := range Words(c.Defaults.Minors) {
		minor, err := version.ParseMinor(text)
		if err == nil && !c.isBorrowedEdition() && !slices.ContainsFunc(c.VersionFiles, func(f *VersionFile) bool { return f.Minor.Compare(minor) >= 0 }) {
			awaited = append(awaited, minor)
		}
	}
	return awaited
}

// checkDefaults leaves the compression to the render stage, which knows the compressors.
func (l *loader) checkDefaults() {
	d := l.Defaults
	l.checkDefault("minors", d.Minors, l.checkDefaultMinor)
	l.checkDefault("packages", d.Packages, l.checkDefaultPackage)
	l.checkDefault("arches", d.Arches, checkDefaultArch)
	l.checkDefault("formats", d.Formats, func(text string) error {
		_, err := platform.ParseFormat(text)
		return err
	})
}

func (l *loader) checkDefault(key string, list []Text, check func(string) error) {
	for _, entry := range list {
		words := Words([]Text{entry})
		if len(words) == 0 {
			l.faults.Add(entry.Pos, "%s: an entry is empty", key)
		}
		for _, word := range words {
			if err := check(word); err != nil {
				l.faults.Add(entry.Pos, "%s: %v", key, err)
			}
		}
	}
}

func (l *loader) checkDefaultMinor(text string) error {
	minor, err := version.ParseMinor(text)
	if err != nil {
		return fmt.Errorf("%w, and set its patch in versions/", err)
	}
	if l.versionFiles[minor] == nil && !l.isBorrowedEdition() {
		return errNoMinor(minor)
	}
	return nil
}

func errNoMinor(minor version.Minor) error {
	return fmt.Errorf("the catalog has no Kubernetes %[1]s; write versions/%[1]s.yaml with `schema: 1` and `patch: %[1]s.0`, or run `kubeparcel versions update`", minor)
}

func (l *loader) checkDefaultPackage(text string) error {
	if l.isBorrowedEdition() {
		return nil
	}
	_, err := l.Spec(strings.ToLower(text))
	return err
}

func checkDefaultArch(text string) error {
	arch, err := platform.ParseArch(text)
	if err == nil && arch == platform.All {
		return fmt.Errorf("%q is no machine's; name the architectures: amd64, arm64, ppc64le, s390x", text)
	}
	return err
}

// isBorrowedEdition reports whether a flag or a lock has chosen an older edition than the settings are written for.
// That edition may lack a minor, a package or a companion of theirs, which matters only to a command that asks for it.
func (c *Catalog) isBorrowedEdition() bool {
	return c.Edition != NewestEdition && c.Edition != c.SettingsEdition
}
