package repo

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// Change says how the second of two repositories differs from the first.
type Change string

// The changes.
const (
	OnlyInA Change = "only-in-a"
	OnlyInB Change = "only-in-b"
	Differs Change = "differs" // both have it, with other contents
)

// PackageDifference is a package that two repositories do not offer alike.
type PackageDifference struct {
	Change Change        `json:"change"`
	Minor  channel.Minor `json:"line"`
	state.ID
}

// AdvisoryDifference is an advisory that two repositories do not state alike.
type AdvisoryDifference struct {
	Change Change `json:"change"`
	ID     string `json:"id"`
}

// Differences are all that nodes would notice when they move from one repository to another, apart from its keys.
type Differences struct {
	Packages   []PackageDifference  `json:"packages"`
	Advisories []AdvisoryDifference `json:"advisories"`
}

// Diff compares the named minors, or all. Packages are compared by their identities, so signatures do not count.
func Diff(ctx context.Context, a, b store.Reader, names []channel.Minor) (Differences, error) {
	left, _, err := readMinors(ctx, a, "", nil)
	if err != nil {
		return Differences{}, err
	}
	right, _, err := readMinors(ctx, b, "", nil)
	if err != nil {
		return Differences{}, err
	}

	known := channel.Sorted(slices.Concat(state.Names(left.Minors), state.Names(right.Minors)))
	for _, name := range names {
		if !slices.Contains(known, name) {
			return Differences{}, fmt.Errorf("neither repository has %s; they have %s", name, prose.And(known))
		}
	}

	all := Differences{Packages: []PackageDifference{}, Advisories: diffAdvisories(left, right)}
	for _, name := range known {
		if len(names) == 0 || slices.Contains(names, name) {
			all.Packages = append(all.Packages, diffPackages(name, offered(left, name), offered(right, name))...)
		}
	}
	return all, nil
}

// offered leaves out the keyring package, which each repository builds for itself.
func offered(x *state.Index, name channel.Minor) []state.Package {
	return slices.DeleteFunc(slices.Clone(cmp.Or(x.Minor(name), &state.Minor{}).Packages), x.IsKeyring)
}

func diffPackages(minor channel.Minor, a, b []state.Package) (all []PackageDifference) {
	for _, p := range a {
		if at, found := state.Search(b, p.ID); !found || b[at].Epoch != p.Epoch {
			all = append(all, PackageDifference{OnlyInA, minor, p.ID})
		} else if b[at].Identity != p.Identity {
			all = append(all, PackageDifference{Differs, minor, p.ID})
		}
	}
	for _, p := range b {
		if at, found := state.Search(a, p.ID); !found || a[at].Epoch != p.Epoch {
			all = append(all, PackageDifference{OnlyInB, minor, p.ID})
		}
	}

	slices.SortFunc(all, func(p, q PackageDifference) int { return p.Compare(q.ID) })
	return all
}

func diffAdvisories(a, b *state.Index) []AdvisoryDifference {
	all := []AdvisoryDifference{}
	for _, known := range a.Advisories {
		other := b.Advisory(known.ID)
		if other == nil {
			all = append(all, AdvisoryDifference{OnlyInA, known.ID})
		} else if known.Issued = other.Issued; !known.SaysTheSame(*other) { // an undated one gets the time at which it entered each
			all = append(all, AdvisoryDifference{Differs, known.ID})
		}
	}
	for _, known := range b.Advisories {
		if a.Advisory(known.ID) == nil {
			all = append(all, AdvisoryDifference{OnlyInB, known.ID})
		}
	}

	slices.SortFunc(all, func(p, q AdvisoryDifference) int { return cmp.Compare(p.ID, q.ID) })
	return all
}
