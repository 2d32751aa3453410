package catalog

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
)

var (
	packageName = regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]+$`)
	valueName   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*$`)
	flagName    = regexp.MustCompile(`^--[a-z0-9][a-z0-9-]*$`)
	// A companion's name starts with a letter, so that 1.2 is reported as a bad version.
	companionName = regexp.MustCompile(`^[a-z][a-z0-9-]*[a-z0-9]$`)
)

// check finds the faults that do not depend on a target; the render stage finds the rest.
// It drops each spec and release that cannot be planned, so that lint can go on with the others.
func (l *loader) check() {
	l.checkEdition()
	l.indexFolders()
	l.keepOwnNames()
	l.applyExtends()

	for _, name := range l.SpecNames() {
		l.declareValues(l.Specs[name])
		if !l.checkSpec(l.Specs[name]) {
			delete(l.Specs, name)
		}
	}

	l.VersionFiles = slices.DeleteFunc(l.VersionFiles, func(f *VersionFile) bool { return !l.checkVersionFile(f) })
	l.splitPerMinor()
	for _, rule := range l.policy.Rules {
		if rule.Older < 0 || rule.Newer < 0 {
			l.faults.Add(rule.Pos, "older and newer count minors, and cannot be negative")
		}
	}

	l.applySettings()
	for _, revision := range l.Revisions {
		l.checkRevision(revision)
	}
}

// checkSpec reports the spec's faults. It returns false if they leave no version to plan with.
func (l *loader) checkSpec(spec *Spec) bool {
	if !packageName.MatchString(spec.Name.Value) {
		l.faults.Add(spec.Name.Pos, "%q is not a package name; use two or more of a-z, 0-9, +, . and -", spec.Name.Value)
	}

	l.require(spec.Pos, "summary", spec.Summary.Value != "")
	l.require(spec.Pos, "license", spec.License.Value != "")
	l.require(spec.Pos, "date", !spec.Date.IsZero())

	if !l.require(spec.Pos, "version", spec.Version.Value != "") {
		return false
	}
	if name, ok := spec.Companion(); ok && !companionName.MatchString(name) {
		l.faults.Add(spec.Version.Pos, "version: %q is not kubernetes, a companion's name, or a version like 1.2.0", name)
		return false
	}
	return true
}

// require reports a missing key, and returns present. The decoder cannot do this,
// since an overlay's file may leave out a key that the built-in file gives.
func (l *loader) require(pos yamlfile.Pos, key string, present bool) bool {
	if !present && !l.faults.ExplainEmpty(pos.File, key) {
		l.faults.Add(pos, "the key %q is missing or empty", key)
	}
	return present
}

func (l *loader) declareValues(spec *Spec) {
	for _, value := range spec.Values {
		if !valueName.MatchString(value.Name) || value.Name == "maintainer" || value.Name == "vendor" {
			l.faults.Add(value.Pos, "%q cannot name a value; use letters and digits, and neither maintainer nor vendor", value.Name)
			continue
		}
		if first, ok := l.Values[value.Name]; ok {
			l.faults.Add(value.Pos, "the value %q is also declared at %s; to change it, set it in kubeparcel.yaml", value.Name, first.Pos)
			continue
		}

		if err := value.set(value.Default); err != nil {
			l.faults.Add(value.Pos, "%s: %v", value.Name, err)
		}
		l.Values[value.Name] = &value
	}
}

// checkVersionFile reports the file's faults. It returns false if they leave no patch to plan with.
func (l *loader) checkVersionFile(versionFile *VersionFile) bool {
	for _, flag := range slices.Concat(versionFile.Kubelet.AddedFlags, versionFile.Kubelet.RemovedFlags) {
		if !flagName.MatchString(flag) {
			l.faults.Add(versionFile.Pos, "%q is not a flag; write it like --node-ip", flag)
		}
	}
	for name := range versionFile.Companions {
		if !l.isCompanion(name) && !l.isBorrowedEdition() {
			l.faults.Add(versionFile.Pos, "companions: no spec has `version: %s`", name)
		}
	}

	for patch := range versionFile.Images {
		if patch.Minor() != versionFile.Minor {
			l.faults.Add(versionFile.Pos, "images: %s does not belong to %s, the file's minor", patch.Upstream(), versionFile.Minor)
		}
	}

	if !l.require(versionFile.Pos, "patch", !versionFile.Patch.IsZero()) {
		return false
	}
	if versionFile.Patch.Minor() != versionFile.Minor {
		l.faults.Add(versionFile.Pos, "patch: %s does not belong to %s, the file's minor", versionFile.Patch.Upstream(), versionFile.Minor)
		return false
	}
	return true
}

func (l *loader) isCompanion(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.Specs)), func(s *Spec) bool { return s.Version.Value == name })
}

func (l *loader) checkEdition() {
	named := l.settings.Edition
	if named.Value == "" {
		return
	}

	var err error
	if l.SettingsEdition, err = ParseEdition(named.Value); err != nil {
		l.faults.Add(named.Pos, "edition: %v", err)
	}
}

func (l *loader) applySettings() {
	given := map[string]Text{}
	maps.Copy(given, l.settings.Values)
	if l.settings.Maintainer.Value != "" {
		given["maintainer"] = l.settings.Maintainer
	}
	if l.settings.Vendor.Value != "" {
		given["vendor"] = l.settings.Vendor
	}

	for key, text := range given {
		if err := l.Set(key, text.Value); err != nil {
			l.faults.Add(text.Pos, "%s: %v", key, err)
		}
	}
}

func (l *loader) checkRevision(revision Revision) {
	if revision.Revision == "" {
		l.faults.Add(revision.Pos, "revision: it is empty; give one such as 2 or 1.1")
	}
	if err := CheckLine(strings.TrimSpace(revision.Note.Value)); err != nil {
		l.faults.Add(revision.Note.Pos, "note: %v", err)
	}
	for _, name := range revision.Package {
		if _, err := l.Spec(name); err != nil {
			l.faults.Add(revision.Pos, "%v", err)
		}
	}
}
