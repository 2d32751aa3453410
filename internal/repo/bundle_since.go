package repo

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

// Site is what is known of a site on the other side of a gap. No signature is checked, since
// a wrong one can only leave too much out of a bundle, which the site then refuses.
type Site struct {
	*state.Index
	// Mirror says which part of the index the site holds. It is nil if that is not known.
	Mirror   *state.Mirror
	location string
}

// ReadSite reads a site's own folder or address, or the last bundle that it has taken in.
func ReadSite(ctx context.Context, from store.Reader) (*Site, error) {
	text, err := store.ReadIfThere(ctx, from, state.JSONPath)
	if err != nil {
		return nil, err
	} else if text == nil {
		return nil, fmt.Errorf("there is no site's index at %s; check --since, or leave it out for a new site", from)
	}
	return siteOf(ctx, from.String(), textfile.Decode(text), from)
}

// ReadSiteIndex reads a copy of a site's index.json, and the mirror.json beside it if there is one.
func ReadSiteIndex(ctx context.Context, file string) (*Site, error) {
	text, err := textfile.Read(file, store.MaxDocument)
	if err != nil {
		return nil, err
	}

	beside, err := store.OpenReader(filepath.Dir(file), nil)
	if err != nil {
		return nil, err
	}
	return siteOf(ctx, file, text, beside)
}

func siteOf(ctx context.Context, location string, index []byte, folder store.Reader) (*Site, error) {
	x, err := state.Parse(index)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give --since the site's %s", location, err, state.JSONPath)
	}

	mirror, err := state.ReadMirror(ctx, folder)
	return &Site{x, mirror, location}, err
}

// heldBySite returns the index of what need not be bundled.
func (b *bundling) heldBySite() (*state.Index, error) {
	site := b.Since
	if site == nil {
		return &state.Index{}, nil
	}
	if isOlder(b.source.Index, site.Index) {
		return nil, fmt.Errorf("%s is dated %s, and so is older than %s, which is dated %s; the site would refuse its bundle, so check the repository and --since",
			b.from, b.source.Updated.Format(time.RFC3339), site.location, site.Updated.Format(time.RFC3339))
	}
	if err := b.source.TrustedBy(site.Signers); err != nil {
		b.Progress.Note(fmt.Sprintf("%v, which the site trusts; there, name the new key with --fingerprint", err))
	}

	if site.Mirror == nil {
		return b.presumedAtSite(), nil
	}
	b.report.Since = site.Updated
	return site.Mirror.Narrow(site.Index), nil
}

// presumedAtSite goes by an index alone. A mirror's index is its source's, whatever part of that it holds.
func (b *bundling) presumedAtSite() *state.Index {
	site := b.Since
	isNews := func(name channel.Minor) bool {
		return site.Minor(name) == nil || site.Minor(name).Records != b.source.Minor(name).Records
	}

	// Whoever picks out minors that have nothing new most likely wants to add them. A large bundle costs less than a second trip.
	if len(b.Minors) > 0 && len(b.Minors) < len(site.Minors) && !slices.ContainsFunc(b.Minors, isNews) {
		b.Progress.Note(fmt.Sprintf("nothing in %s is newer than %s, which does not say whether the site holds that, so all of it is bundled; "+
			"for a smaller bundle, put the site's %s beside that file", prose.Or(b.Minors), site.location, state.MirrorPath))
		return &state.Index{}
	}

	b.report.Since = site.Updated
	held := b.marker.Narrow(site.Index)
	b.Progress.Note(fmt.Sprintf("%s does not say which part of it the site holds, and this bundle takes that to be %s (%s); "+
		"if the site holds more or less, put its %s beside that file and run the command again",
		site.location, prose.And(state.Names(held.Minors)), b.marker.Platforms, state.MirrorPath))
	return held
}
