package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/format/pkgrepo"
	"github.com/kubeparcel/kubeparcel/internal/format/solve"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// Platforms says which nodes a mirror serves. An empty list stands for all.
//
// A mirror cannot sign, so its indexes still list every architecture. That does no harm, since a node asks only for
// its own packages. Each format has indexes of its own, so those of another format are left out with its packages.
type Platforms struct {
	Arches  []platform.Arch   `json:"arches,omitempty"`
	Formats []platform.Format `json:"formats,omitempty"`
}

// IsAll reports whether nothing is left out.
func (p Platforms) IsAll() bool { return len(p.Arches)+len(p.Formats) == 0 }

// Union returns the platforms of both, sorted.
func (p Platforms) Union(other Platforms) Platforms {
	return Platforms{union(p.Arches, other.Arches, platform.Arches()), union(p.Formats, other.Formats, platform.Formats())}
}

func union[T cmp.Ordered](a, b, all []T) []T {
	both := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
	if len(a) == 0 || len(b) == 0 || slices.Equal(both, all) {
		return nil
	}
	return both
}

// Or fills each empty list from other.
func (p Platforms) Or(other Platforms) Platforms {
	if len(p.Arches) == 0 {
		p.Arches = other.Arches
	}
	if len(p.Formats) == 0 {
		p.Formats = other.Formats
	}
	return p
}

// Covers reports whether p has every platform of other.
func (p Platforms) Covers(other Platforms) bool {
	own, both := p.Union(p), p.Union(other)
	return slices.Equal(own.Arches, both.Arches) && slices.Equal(own.Formats, both.Formats)
}

func (p Platforms) String() string {
	return listOr(p.Formats, "every format") + " for " + listOr(p.Arches, "every architecture")
}

func listOr[T ~string](items []T, none string) string {
	if len(items) == 0 {
		return none
	}
	return prose.And(items)
}

func (p Platforms) lacksFormat(name platform.Format) bool {
	return len(p.Formats) > 0 && !slices.Contains(p.Formats, name)
}

// lacks is false for an architecture that cannot be chosen. That is "all", or one such as i686, which a chosen one's nodes may install.
func (p Platforms) lacks(pkg Package) bool {
	isOther := len(p.Arches) > 0 && !slices.Contains(p.Arches, pkg.Arch) && slices.Contains(platform.Arches(), pkg.Arch)
	return isOther || p.lacksFormat(pkg.Format)
}

// narrow returns what a mirror holds of a minor.
func (p Platforms) narrow(m Minor) Minor {
	if p.IsAll() {
		return m
	}

	m.Packages, m.Removed = slices.DeleteFunc(slices.Clone(m.Packages), p.lacks), slices.DeleteFunc(slices.Clone(m.Removed), p.lacks)
	m.LeftOut = slices.Clone(m.LeftOut)
	for _, name := range platform.Formats() {
		if p.lacksFormat(name) {
			m.LeftOut = append(m.LeftOut, pkgrepo.Dir(m.Name, name)+"/")
		}
	}
	return m
}

func (m Minor) leavesOut(file File) bool {
	return slices.ContainsFunc(m.LeftOut, func(dir string) bool { return strings.HasPrefix(file.Path, dir) })
}

// CheckOffered fails if the minors have nothing for one of the platforms, which is surely a mistake.
func (p Platforms) CheckOffered(minors []Minor) error {
	arches, formats := map[platform.Arch]bool{}, map[platform.Format]bool{}
	for _, minor := range minors {
		for _, pkg := range minor.Packages {
			if formats[pkg.Format] = true; pkg.Arch != platform.All && !p.lacksFormat(pkg.Format) {
				arches[pkg.Arch] = true
			}
		}
	}

	for _, name := range p.Formats {
		if !formats[name] {
			return fmt.Errorf("there is no %s package in %s; `kubeparcel repo list` shows what there is", name, prose.Or(Names(minors)))
		}
	}
	for _, arch := range p.Arches {
		if len(arches) > 0 && !arches[arch] {
			return fmt.Errorf("there is no package for %s in %s; `kubeparcel repo list` shows what there is", arch, prose.Or(Names(minors)))
		}
	}
	return nil
}

// LeftToDistribution returns the requirements of a minor's packages that the minor itself does not meet.
func LeftToDistribution(entries []Entry) []solve.Outside {
	return solve.LeftOutside(forSolver(entries))
}
