package update

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubeparcel/kubeparcel/internal/build/source"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// Outcome says what a marker means for a minor.
type Outcome string

// The outcomes. Only Added and Newer change a patch.
const (
	Added    Outcome = "added" // the catalog lacks the minor
	Newer    Outcome = "updated"
	Current  Outcome = "current"
	Ahead    Outcome = "ahead"    // the marker is older, as on a stale mirror
	Vendored Outcome = "vendored" // the catalog's patch has a vendor suffix, which an update would lose
	NoMarker Outcome = "unknown"
)

// Patch compares one minor's patch with its marker.
type Patch struct {
	Minor   version.Minor   `json:"minor"`
	Catalog version.Version `json:"catalog,omitzero"`
	Marker  version.Version `json:"marker,omitzero"`
	Outcome Outcome         `json:"status"`

	// Pause is the tag of the pause image, if the update has learnt it.
	Pause catalog.ImageTag `json:"pause,omitempty"`
	// Problem says why that, or what else the patch is tested with, could not be read.
	Problem string `json:"problem,omitempty"`
	// Images are the etcd, CoreDNS and pause of the patch, if the update has learnt them.
	Images []string `json:"images,omitempty"`

	imagesProblem error
	versionFile   *catalog.VersionFile // for an added minor, what it starts from
	dependencies  source.Dependencies
	refusal       error // why there is no marker, if a server did not allow it to be read
	isUnlisted    bool  // the settings list minors, and not this one
}

// after returns the minor's patch once the update is written.
func (p Patch) after() version.Version {
	if p.Outcome == Newer || p.Outcome == Added {
		return p.Marker
	}
	return p.Catalog
}

// Survey is what the release markers say.
type Survey struct {
	Minors []Patch `json:"minors"`
	// NewMinors holds the newest version of each minor after the catalog's last.
	NewMinors []version.Version `json:"newMinors"`
	// Companions holds those that change, and those whose newest version could not be found.
	Companions []Companion `json:"companions"`
}

// ReadMarkers compares the minors that the settings list, or else all, with the release markers. It writes nothing.
func ReadMarkers(ctx context.Context, c *catalog.Catalog, markers source.Markers) (Survey, error) {
	versionFiles := c.TeamVersionFiles()
	survey := Survey{Minors: make([]Patch, len(versionFiles))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)

	for i, versionFile := range versionFiles {
		group.Go(func() (err error) {
			survey.Minors[i], err = readPatch(ctx, markers, versionFile)
			return err
		})
	}
	group.Go(func() (err error) {
		survey.NewMinors, err = newMinors(ctx, markers, c.VersionFiles[len(c.VersionFiles)-1].Minor)
		return err
	})
	if err := group.Wait(); err != nil {
		return survey, err
	}

	if len(survey.NewMinors)+len(survey.Minors)+len(c.AwaitedMinors()) == 0 {
		return survey, fmt.Errorf("edition %d has none of the minors that kubeparcel.yaml lists; correct `minors`, or leave --edition out", c.Edition)
	}
	if len(survey.NewMinors) == 0 && len(survey.Minors) > 0 && !slices.ContainsFunc(survey.Minors, func(p Patch) bool { return p.Outcome != NoMarker }) {
		return survey, errNoMarkers(survey.Minors[0], markers)
	}
	return survey, survey.addNewMinors(c, markers)
}

// addNewMinors adds each new minor that is released, or that the settings list. A night would otherwise build every alpha.
func (s *Survey) addNewMinors(c *catalog.Catalog, markers source.Markers) error {
	last, awaited := c.VersionFiles[len(c.VersionFiles)-1], c.AwaitedMinors()

	for _, v := range s.NewMinors {
		isListed := slices.Contains(awaited, v.Minor())
		if v.IsPreRelease() && !isListed {
			continue
		}

		start := &catalog.VersionFile{Minor: v.Minor(), CRISocket: last.CRISocket}
		s.Minors = append(s.Minors, Patch{Minor: v.Minor(), Marker: v, Outcome: Added, versionFile: start, isUnlisted: len(c.Defaults.Minors) > 0 && !isListed})
	}

	for _, minor := range awaited {
		if !slices.ContainsFunc(s.Minors, func(p Patch) bool { return p.Minor == minor }) {
			return fmt.Errorf("kubeparcel.yaml lists Kubernetes %s, which has no release marker in %s; correct `minors`", minor, prose.Or(markers.Where()))
		}
	}
	return nil
}

func readPatch(ctx context.Context, markers source.Markers, versionFile *catalog.VersionFile) (Patch, error) {
	var refusal error
	markers.OnForbidden = func(err error) { refusal = cmp.Or(refusal, err) }
	newest, err := newestOf(ctx, markers, versionFile.Minor, versionFile.Patch.IsPreRelease())

	patch := Patch{Minor: versionFile.Minor, Catalog: versionFile.Patch, Marker: newest, Outcome: judge(versionFile.Patch, newest), versionFile: versionFile}
	if newest.IsZero() {
		patch.refusal = refusal
	}
	return patch, err
}

func errNoMarkers(first Patch, markers source.Markers) error {
	if first.refusal != nil {
		return fmt.Errorf("no release marker can be read: %w; check the credentials, or give a --source that mirrors the markers", first.refusal)
	}
	return fmt.Errorf("no release marker, such as release/%s, is in %s; give a --source that mirrors them", stableMarker(first.Minor), prose.Or(markers.Where()))
}

func stableMarker(minor version.Minor) string { return fmt.Sprintf("stable-%s.txt", minor) }

// newestOf returns a minor's newest version, or zero if it has no marker. It reads latest-1.N.txt only
// if stable-1.N.txt is absent: upstream updates that marker for pre-releases alone, so it can be the older one.
func newestOf(ctx context.Context, markers source.Markers, minor version.Minor, orPreRelease bool) (version.Version, error) {
	names := []string{stableMarker(minor)}
	if orPreRelease {
		names = append(names, fmt.Sprintf("latest-%s.txt", minor))
	}

	for _, name := range names {
		newest, err := markers.Read(ctx, name)
		switch {
		case err != nil:
			return version.Version{}, err
		case newest.IsZero():
			continue
		case newest.Minor() != minor:
			return version.Version{}, fmt.Errorf("the marker %s names %s, which is of another minor; check the source", name, newest.Upstream())
		}
		return newest, nil
	}
	return version.Version{}, nil
}

func judge(patch, marker version.Version) Outcome {
	switch order := marker.Compare(patch); {
	case marker.IsZero():
		return NoMarker
	case order == 0, marker.Equal(patch.WithoutSuffix()):
		return Current
	case order < 0:
		return Ahead
	case patch != patch.WithoutSuffix() && marker == marker.WithoutSuffix():
		return Vendored
	}
	return Newer
}

// newMinors finds the minors after the catalog's last. It tries each one's own marker in turn,
// since stable.txt and latest.txt name only one minor each, and would miss those in between.
func newMinors(ctx context.Context, markers source.Markers, last version.Minor) ([]version.Version, error) {
	stable, err := markers.Read(ctx, "stable.txt")
	if err != nil {
		return nil, err
	}
	latest, err := markers.Read(ctx, "latest.txt")
	if err != nil {
		return nil, err
	}

	found := []version.Version{}
	for minor := last.Add(1); ; minor = minor.Add(1) {
		newest, err := newestOf(ctx, markers, minor, true)
		if err != nil {
			return nil, err
		}
		if newest.IsZero() {
			break
		}
		found = append(found, newest)
	}

	for _, v := range []version.Version{stable, latest} {
		if v.Minor().Compare(last) > 0 && !slices.ContainsFunc(found, func(f version.Version) bool { return f.Minor() == v.Minor() }) {
			found = append(found, v)
		}
	}
	return found, nil
}
