package matrix

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/build"
	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// Request is everything that `kubeparcel matrix` is told.
type Request struct {
	Catalog catalog.Choice
	// Where the overlay's settings are silent too, Selection has wider defaults than for a build: every supported minor, and every architecture.
	build.Selection

	GroupBy     []Dimension
	ForGitHub   bool                   // keep within GitHubLimit
	MissingFrom store.Reader           // if set, what this repository already has is left out
	Again       func(name string) bool // if set, picks the packages that are built although they are published
	Note        func(string)
}

// Run plans a release, and divides its targets into cells.
func Run(ctx context.Context, request Request) (Matrix, error) {
	c, err := request.Catalog.Load()
	if err != nil {
		return Matrix{}, err
	}

	published, err := request.readPublished(ctx)
	if err != nil {
		return Matrix{}, err
	}

	planned, err := request.Plan(c, published)
	if err == nil && len(planned.Cells) == 0 {
		request.Note("the matrix is empty: there is nothing to build")
	}
	return planned.Matrix, err
}

// Planned is a matrix, with what it was made from.
type Planned struct {
	Matrix
	Wanted  plan.Request
	All     []plan.Target // what the request asks for, published or not
	ToBuild []plan.Target // those that the cells have
}

// Plan is Run for a catalog and a repository's index that are read already. It is pure.
func (r Request) Plan(c *catalog.Catalog, published *state.Index) (p Planned, err error) {
	if p.Wanted, err = r.resolve(c); err != nil {
		return Planned{}, err
	}
	if p.All, err = r.targets(c, p.Wanted); err != nil {
		return Planned{}, err
	}

	var leftOut []LeftOut
	if p.ToBuild, leftOut, err = r.narrow(c, p.Wanted, p.All, published); err != nil {
		return Planned{}, err
	}

	p.Matrix, err = r.divide(p.ToBuild, p.Wanted)
	p.LeftOut = leftOut
	return p, err
}

func (r Request) divide(targets []plan.Target, wanted plan.Request) (Matrix, error) {
	options := Options{Request: wanted, Flags: catalogFlags(r.Catalog), GroupBy: r.GroupBy}
	if !r.ForGitHub {
		return Make(targets, options), nil
	}

	m, groupBy, err := MakeWithin(GitHubLimit, targets, options)
	if err != nil {
		return Matrix{}, err
	}
	if len(groupBy) < len(r.GroupBy) {
		r.Note(fmt.Sprintf("GitHub Actions allows %d jobs, so the cells are grouped by %s, and not by %s", GitHubLimit, prose.And(groupBy), prose.And(r.GroupBy)))
	}
	return m, nil
}

// resolve fills in the matrix's defaults, and checks the selection against the catalog.
func (r Request) resolve(c *catalog.Catalog) (plan.Request, error) {
	r.Selection = r.WithDefaults(c)
	if len(r.Versions) == 0 {
		r.Versions = supportedMinors(c, r.Today)
		if len(r.Versions) == 0 {
			return plan.Request{}, errors.New("every minor in the catalog has reached its end of life; name the versions, or add a newer minor to an overlay")
		}
	}

	if len(r.Arches) == 0 {
		for _, arch := range platform.Arches() {
			r.Arches = append(r.Arches, string(arch))
		}
	}

	return r.Resolve(c)
}

func supportedMinors(c *catalog.Catalog, today time.Time) []string {
	var minors []string
	for _, versionFile := range c.VersionFiles {
		if !versionFile.EndedBy(today) {
			minors = append(minors, versionFile.Minor.String())
		}
	}
	return minors
}

func (r Request) targets(c *catalog.Catalog, wanted plan.Request) ([]plan.Target, error) {
	planned, err := plan.Make(c, wanted)
	if err != nil {
		return nil, err
	}

	for _, text := range planned.Notes {
		r.Note(text)
	}
	for _, unpinned := range planned.Unpinned {
		r.Note("left out " + unpinned.Error())
	}
	return planned.Targets, nil
}

// narrow returns the targets to build, and what must wait for a companion's version.
func (r Request) narrow(c *catalog.Catalog, wanted plan.Request, all []plan.Target, published *state.Index) ([]plan.Target, []LeftOut, error) {
	missing, notes := MissingFrom(published, all, r.Again)
	for _, text := range notes {
		r.Note(text)
	}

	// Whoever names the versions and no repository may well have published the companion already.
	keepDependents := len(r.Versions) > 0 && r.MissingFrom == nil
	targets, leftOut, err := unknowns{c, wanted, missing, published, keepDependents}.holdBack()
	for _, l := range leftOut {
		if !keepDependents {
			r.Note(l.String())
		}
	}
	return targets, leftOut, err
}

func (r Request) readPublished(ctx context.Context) (*state.Index, error) {
	if r.MissingFrom == nil {
		return &state.Index{}, nil
	}

	published, err := state.Read(ctx, r.MissingFrom)
	if err != nil {
		return nil, err
	}
	if refusal := r.MissingFrom.Refusal(); len(published.Minors) == 0 && refusal != nil {
		r.Note(fmt.Sprintf("%v; S3 also answers so before the first release, so every target counts as missing", refusal))
	} else if len(published.Minors) == 0 {
		r.Note(fmt.Sprintf("nothing is published at %s, so every target is missing", r.MissingFrom))
	}
	return published, nil
}

// catalogFlags returns the flags that make each cell's build choose the same catalog.
func catalogFlags(choice catalog.Choice) []string {
	var flags []string
	if choice.OverlayDir != "" {
		flags = append(flags, "--catalog", choice.OverlayDir)
	}
	if choice.Edition != 0 {
		flags = append(flags, "--edition", strconv.Itoa(int(choice.Edition)))
	}

	for _, setting := range choice.Sets {
		flags = append(flags, "--set", setting)
	}

	return flags
}
