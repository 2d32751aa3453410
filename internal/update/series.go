package update

import (
	"context"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// laterStarts returns the versions above the current one that suit a minor better: the one that Kubernetes
// is tested with, and the first of the series that has the minor's own number.
func (t tracker) laterStarts(minor version.Minor, current, stated version.Version) []version.Version {
	var starts []version.Version
	if stated.Compare(current) > 0 {
		starts = append(starts, stated)
	}
	if t.rules.FollowsKubernetes && minor.Compare(current.Minor()) > 0 {
		starts = append(starts, minor.First())
	}
	return starts
}

// newest returns the highest release that the sources have in the current series or from one of the starts on.
// If that series has ended, it returns the newest patch of the next one that has not.
func (t tracker) newest(ctx context.Context, current version.Version, starts []version.Version) found {
	newest := t.releases.newest(ctx, current)
	for _, start := range starts {
		if later := t.releases.newest(ctx, start); later.version.Compare(newest.version) > 0 {
			newest = later
		}
	}

	series := current.Minor()
	if !newest.version.IsZero() {
		series = newest.version.Minor()
	}
	if !t.hasEnded(ctx, series) {
		return newest
	}

	for last := series.Add(lookAhead); series.Compare(last) < 0; {
		series = series.Add(1)
		if next := t.newestOf(ctx, series); !next.version.IsZero() && !t.hasEnded(ctx, series) {
			return next
		} else if !next.version.IsZero() {
			last = series.Add(lookAhead)
		}
	}
	return newest
}

// newestOf searches a series from the highest patch that any minor names, since a mirror may lack the early ones.
func (t tracker) newestOf(ctx context.Context, series version.Minor) found {
	from := series.First()
	for _, versionFile := range slices.Concat(t.builtIn.VersionFiles, t.catalog.VersionFiles) {
		if v := versionFile.Companions[t.name]; v.Minor() == series && v.Compare(from) > 0 {
			from = v
		}
	}

	if newest := t.releases.newest(ctx, from); !newest.version.IsZero() {
		return newest
	}
	return t.releases.newest(ctx, series.First())
}

// hasEnded goes by a series' date or, if it has none, by how many later series are out.
func (t tracker) hasEnded(ctx context.Context, series version.Minor) bool {
	if t.rules.EndedBy(series, t.today) {
		return true
	}

	_, hasDate := t.rules.EndOfLife[series]
	return !hasDate && t.rules.MendedSeries > 0 && !t.newestOf(ctx, series.Add(t.rules.MendedSeries)).version.IsZero()
}
