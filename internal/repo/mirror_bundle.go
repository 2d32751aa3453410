package repo

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo/commit"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/parallel"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// intake is an update of a mirror from a bundle. A bundle need not have what the mirror does, and takes nothing away by lacking it.
type intake struct {
	*mirroring
	bundle *store.Bundle
}

// widen adds to a marker all that the mirror holds and the signed index still lists.
func (in intake) widen(marker state.Mirror) (state.Mirror, error) {
	if in.stored.IsNew() && !in.bundle.Since.IsZero() {
		return marker, fmt.Errorf("%s was made for another state: it holds only what was new since %s, and %s has no repository yet; check --to, or make a bundle without --since",
			in.bundle, in.bundle.Since.Format(time.RFC3339), in.Store)
	}

	marker.Minors = channel.Sorted(append(state.Names(in.stored.Mirror.Narrow(in.source.Index).Minors), marker.Minors...))
	marker.Platforms = marker.Union(in.source.Mirror.Serves())
	return marker, nil
}

// complete has the mirror's own files stand in for those that the bundle lacks. It fails, before anything is written, if one is in neither.
func (in intake) complete(ctx context.Context, c *commit.Copy) error {
	c.From = bundleOrSite{in.bundle, in.Store}
	for _, minor := range c.Marker.Narrow(in.source.Index).Minors {
		if err := in.checkIndexes(ctx, *c, minor); err != nil {
			return err
		}
	}

	atSite := filesBySum(in.stored.Mirror.Narrow(in.stored.Index))
	var borrowed []state.File
	for _, name := range slices.Sorted(maps.Keys(c.Uploads)) {
		file := c.Uploads[name].File
		_, err := in.bundle.Fetch(ctx, name, file.Sum, "")
		if in.bundle.Has(name) {
			if err != nil {
				return err
			}
			continue
		}

		// A file that is itself being replaced cannot lend its bytes.
		own, found := atSite[file.Sum]
		if _, isReplaced := c.Uploads[own.Path]; !found || isReplaced {
			return in.errLacks(c.Marker, name)
		}
		c.Uploads[name], borrowed = state.Upload{File: own}, append(borrowed, own)
	}
	return in.checkOwn(ctx, c.Marker, borrowed)
}

func (in intake) checkIndexes(ctx context.Context, c commit.Copy, minor state.Minor) error {
	isBundled := func(file state.File) bool { return in.bundle.Has(file.Path) }
	if err := in.checkOwn(ctx, c.Marker, slices.DeleteFunc([]state.File{minor.Records}, isBundled)); err != nil {
		return err
	}

	records, err := state.ReadRecords(ctx, c.From, minor)
	if err != nil {
		return err
	}
	return in.checkOwn(ctx, c.Marker, slices.DeleteFunc(records.Indexes, isBundled))
}

// checkOwn reads files that the mirror must supply, and names the first that it cannot.
func (in intake) checkOwn(ctx context.Context, next state.Mirror, files []state.File) error {
	failures, err := parallel.Map(ctx, files, func(ctx context.Context, file state.File) (error, error) {
		return store.Check(ctx, in.Store, file.Path, file.Sum, nil), nil
	})

	for i, failure := range failures {
		if store.IsDamage(failure) {
			return in.errLacks(next, files[i].Path)
		} else if failure != nil {
			return failure
		}
	}
	return err
}

// errLacks says why a file is in neither place.
func (in intake) errLacks(next state.Mirror, name string) error {
	site, carried := in.stored.Mirror, in.source.Mirror
	again := fmt.Sprintf("make a new bundle with --since and this site's %s, with its %s beside it", state.JSONPath, state.MirrorPath)

	var why string
	switch {
	case carried != nil && (!carried.Covers(next.Platforms) || len(carried.Narrow(next.Narrow(in.source.Index)).Minors) < len(next.Minors)):
		why = fmt.Sprintf("it is for %s (%s), and the site holds %s (%s)", prose.And(carried.Minors), carried.Platforms, prose.And(site.Minors), site.Platforms)
	case in.bundle.Since.IsZero():
		return fmt.Errorf("the bundle %s is %w: it lacks %s; make a new one", in.bundle, store.ErrDamaged, name)
	case in.bundle.Since.After(in.stored.Updated):
		why = fmt.Sprintf("it follows the state of %s, and the site has that of %s", in.bundle.Since.Format(time.RFC3339), in.stored.Updated.Format(time.RFC3339))
		again = "take in the bundles before it, or " + again
	default:
		why = fmt.Sprintf("it leaves out more than the site has, which is %s (%s)", prose.And(site.Minors), site.Platforms)
		again += "; if `kubeparcel repo verify` finds the site damaged, repair that from a bundle made without --since"
	}
	return fmt.Errorf("%s was made for another state than that of %s: %s; neither has %s, so nothing was changed; %s", in.bundle, in.Store, why, name, again)
}

// bundleOrSite reads from a site the indexes that a bundle leaves out.
type bundleOrSite struct {
	*store.Bundle
	site store.Reader
}

func (b bundleOrSite) Get(ctx context.Context, path string, receive func(io.Reader) error) error {
	if b.Has(path) {
		return b.Bundle.Get(ctx, path, receive)
	}
	return b.site.Get(ctx, path, receive)
}
