package repo

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/format"
	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo/importer"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
	"github.com/kubeparcel/kubeparcel/internal/sys/spelling"
)

var namePattern = regexp.MustCompile(`^[\w*?][\w*?.+-]*$`)

// CheckNamePatterns refuses what cannot be in ImportRequest.Packages.
func CheckNamePatterns(patterns []string) error {
	for _, pattern := range patterns {
		if !namePattern.MatchString(pattern) {
			return fmt.Errorf("%q is not a package's name; write it like cri-o or nvidia-*, without a version", pattern)
		}
	}
	return nil
}

func matches(pattern, name string) bool {
	isMatch, _ := path.Match(pattern, name) // CheckNamePatterns has let no malformed one pass
	return isMatch
}

func (r ImportRequest) picks(name string) bool {
	return len(r.Packages) == 0 || slices.ContainsFunc(r.Packages, func(pattern string) bool { return matches(pattern, name) })
}

func (r ImportRequest) archesOf(d *state.Draft, minor channel.Minor) []platform.Arch {
	if len(r.Arches) > 0 {
		return r.Arches
	}
	return d.Before.BuiltArches(minor)
}

func covers(arches []platform.Arch, arch platform.Arch) bool {
	return arch == platform.All || slices.Contains(arches, arch)
}

// protected returns the names that no import may take or replace.
func (r ImportRequest) protected(d *state.Draft) map[string]bool {
	names := d.Before.BuiltNames()
	for _, name := range r.Own {
		names[name] = true
	}
	for _, name := range r.Replace {
		delete(names, name)
	}
	return names
}

// choose returns the vendor's packages that a minor should have, and reports those that were asked for and cannot be had.
func (i *importing) choose(c *change, minor channel.Minor) []importer.Listed {
	arches, protected := i.archesOf(c.draft, minor), i.protected(c.draft)
	offered := slices.DeleteFunc(slices.Clone(i.listed), func(l importer.Listed) bool { return !covers(arches, l.Arch) || !l.BelongsIn(minor) })
	i.checkOffered(c.draft, minor, offered)

	var chosen []importer.Listed
	var versions state.Minor
	isNamed := map[string]bool{}
	for _, l := range offered {
		switch {
		case !i.picks(l.Name) || isNamed[l.Name]:
		case protected[l.Name] && slices.Contains(i.Packages, l.Name):
			isNamed[l.Name] = true
			i.skip(minor, l.Name, fmt.Errorf("nodes would take it in place of this repository's own; if you mean that, give --replace %s, or list it under the import's `replace`", l.Name))
		case protected[l.Name]:
			c.Progress.Note(fmt.Sprintf("%s is left out, since this repository has its own", l.Name))
		case l.Fault != nil:
			i.skip(minor, l.String(), l.Fault)
		default:
			chosen, versions.Packages = append(chosen, l), append(versions.Packages, state.Package{ID: l.ID})
		}
	}

	if i.Keep > 0 {
		newest := versions.Newest(i.Keep)
		chosen = slices.DeleteFunc(chosen, func(l importer.Listed) bool { return !newest[l.ID] })
	}
	slices.SortFunc(chosen, func(a, b importer.Listed) int { return a.Compare(b.ID) })
	return chosen
}

// checkOffered reports each name that fits nothing, unless the vendor once had it.
func (i *importing) checkOffered(d *state.Draft, minor channel.Minor, offered []importer.Listed) {
	var names []string
	for _, l := range offered {
		names = append(names, l.Name)
	}
	for _, p := range i.importedInto(d, minor) {
		names = append(names, p.Name)
	}

	patterns := i.Packages
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	for _, pattern := range patterns {
		if slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			continue
		}

		advice := "check the name, the address and the architectures"
		if nearest, ok := spelling.Nearest(pattern, names); ok {
			advice = fmt.Sprintf("did you mean %q?", nearest)
		}
		i.skip(minor, pattern, fmt.Errorf("the vendor has no such package for %s on %s; %s", minor, prose.Or(i.archesOf(d, minor)), advice))
	}
}

func (i *importing) checkReplaces(d *state.Draft, entry state.Entry) error {
	protected := i.protected(d)
	for _, replaced := range format.Of(entry.Format).Replaced(entry.Metadata) {
		if protected[replaced.Name] {
			return fmt.Errorf("it would replace this repository's own %s on nodes; if you mean that, give --replace %[1]s, or list it under the import's `replace`", replaced.Name)
		}
	}
	return nil
}

// noteUnchosen names what a new package requires and the vendor has, but the minor does not get.
func (i *importing) noteUnchosen(c *change, minor channel.Minor, entry state.Entry) {
	for _, requirement := range format.Of(entry.Format).HardRelations(entry.Metadata).Requires {
		if len(requirement.Choices) != 1 || len(i.Packages) == 0 {
			continue
		}

		name := requirement.Choices[0].With[0].PackageName()
		if len(c.draft.Minor(minor).Named(name)) == 0 && slices.ContainsFunc(i.listed, func(l importer.Listed) bool { return l.Name == name }) {
			c.Progress.Note(fmt.Sprintf("%s requires %s, which the vendor has too; import that as well, unless the nodes' distribution has it", entry.Name, printable(name)))
		}
	}
}
