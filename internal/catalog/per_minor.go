package catalog

import (
	"cmp"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Family is set on the packages that a spec with `perMinor` gives.
type Family struct {
	Name  string        // the spec's own
	Minor version.Minor // zero for the empty package that has the spec's own name
}

// FamilyName returns the name by which flags and settings also mean this package.
func (s *Spec) FamilyName() string { return cmp.Or(s.Family.Name, s.Name.Value) }

// IsOfOneMinor reports whether the package has a minor in its name.
func (s *Spec) IsOfOneMinor() bool { return s.Family.Minor != version.Minor{} }

// splitPerMinor gives each minor its own copy of a spec with `perMinor`, since only packages of different names
// install side by side. The spec's own name is left to an empty package, which requires the copy of its version.
func (l *loader) splitPerMinor() {
	for _, name := range l.SpecNames() {
		spec := l.Specs[name]
		if !spec.PerMinor {
			continue
		}
		if !spec.FollowsKubernetes() {
			l.faults.Add(spec.Version.Pos, "perMinor needs `version: kubernetes`")
			continue
		}

		for _, versionFile := range l.VersionFiles {
			member := *spec
			member.Name.Value, member.Family, member.Values = name+"-"+versionFile.Minor.String(), Family{name, versionFile.Minor}, nil
			if l.Specs[member.Name.Value] == nil { // an overlay may have had a package of that name first
				l.Specs[member.Name.Value] = &member
			}
		}
		l.Specs[name] = frontOf(spec)
	}
}

func frontOf(s *Spec) *Spec {
	text := func(value string) Text { return Text{Value: value, Pos: s.Name.Pos} }
	member := Other{Name: text(s.Name.Value + "-${{ kubernetes.minor }}"), Version: text("= ${{ version }}")}

	return &Spec{
		Header: s.Header, Name: s.Name, Version: s.Version, Epoch: s.Epoch, Default: s.Default, Only: Only{Version: s.Only.Version, Format: s.Only.Format},
		Date: s.Date, Summary: s.Summary, Homepage: s.Homepage, License: s.License, Copyright: s.Copyright, Values: s.Values,
		Description: text("This package is empty. It brings in " + member.Name.Value + ",\nwhich installs beside that of any other minor."),
		Requires:    []Relation{{Other: member, Entry: Entry{Pos: s.Pos}}},
		Family:      Family{Name: s.Name.Value},
	}
}
