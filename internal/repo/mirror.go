package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo/commit"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/parallel"
)

// mirroring is one update of a mirror.
type mirroring struct {
	*Repository
	from   Source
	source *state.Signed
	stored *state.Signed // the mirror's
	// isSuspect reports whether a package file that the mirror's index lists must be read before it is believed.
	isSuspect func(path string) bool
}

// Mirror copies whole minors of another repository with their signatures, and so needs no key. The minors that
// the mirror has already follow too, since one signed index covers them all. One that the source no longer has goes.
func (r *Repository) Mirror(ctx context.Context, from Source) (Result, error) {
	result, _, err := r.mirror(ctx, from, func(m *mirroring) error { return m.open(ctx) })
	return result, err
}

// mirror also returns the paths of the files that it writes.
func (r *Repository) mirror(ctx context.Context, from Source, open func(*mirroring) error) (result Result, written []string, err error) {
	if err := r.keepSecretsOut(ctx); err != nil {
		return result, nil, err
	}

	if err := checkBundle(ctx, from.Reader); err != nil {
		return result, nil, err
	}

	m := &mirroring{Repository: r, from: from}
	if !r.exists(ctx) { // a refusal should leave no folder, as in update
		if _, err := m.plan(ctx, open); err != nil && !r.exists(ctx) {
			return result, nil, err
		}
	}

	err = r.whileLocked(ctx, func(work string) error {
		marker, err := m.plan(ctx, open)
		if err != nil {
			return err
		}
		uploads, err := m.missing(ctx, marker.Narrow(m.source.Index))
		if err != nil {
			return err
		}

		c := commit.Copy{From: from.Reader, Source: m.source, Marker: marker, Uploads: uploads}
		if bundle, ok := from.Reader.(*store.Bundle); ok {
			if err := (intake{m, bundle}).complete(ctx, &c); err != nil {
				return err
			}
		}

		done, err := commit.Mirror(ctx, r.destination(m.stored, work), c)
		result, written = m.result(marker, uploads, done), done.Written
		return err
	})
	return result, written, err
}

// open accepts an empty location, or a mirror.
func (m *mirroring) open(ctx context.Context) (err error) {
	m.stored, err = state.ReadSigned(ctx, m.Store)
	switch {
	case errors.Is(err, state.ErrAbsent):
		m.stored = &state.Signed{Index: &state.Index{}, Mirror: &state.Mirror{}, Finished: true}
	case store.IsDamage(err):
		return fmt.Errorf("%w; mend it first with `kubeparcel repo repair %s --from %s`", err, m.Store, m.from.Reader)
	case err != nil:
		return err
	case m.stored.Mirror == nil:
		return fmt.Errorf("%s is a repository of its own, not a mirror; give its key with --key", m.Store)
	}

	paths, err := m.Store.List(ctx, ".")
	slices.Sort(paths)
	m.isSuspect = func(path string) bool { _, found := slices.BinarySearch(paths, path); return !found }
	return err
}

// plan reads both repositories, and returns the mirror's next marker.
func (m *mirroring) plan(ctx context.Context, open func(*mirroring) error) (marker state.Mirror, err error) {
	if m.source, err = state.ReadSigned(ctx, m.from); err != nil {
		return marker, err
	}
	if !m.source.Finished {
		return marker, errUnfinished(m.from.Reader)
	}
	if err := open(m); err != nil {
		return marker, err
	}
	if err := m.checkSource(); err != nil {
		return marker, err
	}

	available := m.source.Mirror.Narrow(m.source.Index)
	chosen, err := available.Select(m.from.Minors)
	if err != nil {
		return marker, fmt.Errorf("%s: %w", m.from.Reader, err)
	}

	followed := state.Names(m.stored.Mirror.Narrow(available).Minors)
	marker = state.Mirror{Minors: channel.Sorted(append(followed, state.Names(chosen)...)), URL: cmp.Or(m.URL, m.stored.Mirror.URL), Platforms: m.stored.Mirror.Platforms}
	offered := m.source.Mirror.Serves()
	if m.stored.IsNew() {
		marker.Platforms = offered
	}

	if bundle, ok := m.from.Reader.(*store.Bundle); ok {
		return intake{m, bundle}.widen(marker)
	}
	if !offered.Covers(marker.Platforms) {
		return marker, fmt.Errorf("%s holds only %s, and its mirror %s holds %s; check --from", m.from.Reader, offered, m.Store, marker.Platforms)
	}
	return marker, nil
}

func errUnfinished(source store.Reader) error {
	return fmt.Errorf("a change to %s has not finished; run the command again when it has", source)
}

// isOlder does not believe a mirror's date in the future, which a repair of the source may have taken back.
func isOlder(source, mirror *state.Index) bool {
	return mirror.Updated.After(source.Updated) && !state.IsAhead(mirror.Updated, time.Now())
}

// checkSource wants a source that is not older than the mirror, and is signed by a key that someone has chosen.
// The first copy of a folder is the exception: whoever can write to that can as well write to the mirror.
func (m *mirroring) checkSource() error {
	switch trusted := m.from.Fingerprints; {
	case isOlder(m.source.Index, m.stored.Index):
		return fmt.Errorf("%s is older than its mirror %s: it is dated %s, and the mirror %s; check --from",
			m.from.Reader, m.Store, m.source.Updated.Format(time.RFC3339), m.stored.Updated.Format(time.RFC3339))
	case len(trusted) > 0:
		return checkTrust(m.source, trusted)
	case len(m.stored.Signers) > 0:
		return checkTrust(m.source, m.stored.Signers)
	case m.from.Dir() == "":
		return fmt.Errorf("nothing says which key must sign %s, and the mirror would trust that key from now on; "+
			"get its fingerprint from the publisher, and give it with --fingerprint", m.from.Reader)
	}

	m.Progress.Note(fmt.Sprintf("%s trusts the key %s from now on", m.Store, m.source.SigningKeys()[0].Fingerprint()))
	return nil
}

// missing returns the package files that the mirror lacks. One that its index does not list was left by an interrupted run, and may be whole.
func (m *mirroring) missing(ctx context.Context, next *state.Index) (map[string]state.Upload, error) {
	listed := map[state.File]bool{}
	for _, minor := range m.stored.Mirror.Narrow(m.stored.Index).Minors {
		for _, file := range minor.Files() {
			listed[file] = true
		}
	}

	var doubtful []state.File
	for _, minor := range next.Minors {
		doubtful = append(doubtful, slices.DeleteFunc(minor.Files(), func(file state.File) bool { return listed[file] && !m.isSuspect(file.Path) })...)
	}
	isWhole, err := parallel.Map(ctx, doubtful, func(ctx context.Context, file state.File) (bool, error) {
		return store.Check(ctx, m.Store, file.Path, file.Sum, nil) == nil, nil
	})

	uploads := map[string]state.Upload{}
	for i, file := range doubtful {
		if !isWhole[i] {
			uploads[file.Path] = state.Upload{From: m.from.Reader, File: file}
		}
	}
	return uploads, err
}

func (m *mirroring) result(marker state.Mirror, uploads map[string]state.Upload, done commit.Result) Result {
	before, next := m.stored.Mirror.Narrow(m.stored.Index), marker.Narrow(m.source.Index)
	result := Result{Index: next, Deleted: done.Deleted}
	for _, name := range channel.Sorted(append(state.Names(before.Minors), marker.Minors...)) {
		isInside := func(path string) bool { return strings.HasPrefix(path, name.String()+"/") }
		if slices.ContainsFunc(done.Written, isInside) || slices.ContainsFunc(done.Deleted, isInside) {
			result.Minors = append(result.Minors, name)
		}

		had, has := cmp.Or(before.Minor(name), &state.Minor{}).Packages, cmp.Or(next.Minor(name), &state.Minor{}).Packages
		for _, p := range has {
			status := state.Unchanged
			if _, found := state.Search(had, p.ID); !found {
				status = state.Added
			} else if slices.ContainsFunc(p.Files(), func(file state.File) bool { return uploads[file.Path].File.Path != "" }) {
				status = state.Restored
			}
			result.Packages = append(result.Packages, state.Outcome{Status: status, Minor: name, ID: p.ID, Path: p.Path})
		}

		for _, p := range had {
			if _, found := state.Search(has, p.ID); !found && !before.IsKeyring(p) {
				result.Packages = append(result.Packages, state.Outcome{Status: state.Removed, Minor: name, ID: p.ID, Path: p.Path})
			}
		}
	}
	return result
}
