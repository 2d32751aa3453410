package state

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// rollingPackage is all that the rolling line holds. A kubelet there would take nodes across minors unasked.
const rollingPackage = "kubectl"

// FollowStable gives the rolling line the newest stable kubectl of each architecture and format, and nothing older.
// If that version leaves its minor, the line goes back to the one before.
func (d *Draft) FollowStable() error {
	var wanted, held []Package
	if d.Rolling {
		wanted = d.newestStable()
	}
	if line := d.Minor(channel.Rolling); line != nil {
		held = d.withoutKeyring(line.Packages)
	}

	for _, p := range held {
		if Find(wanted, p.ID) < 0 {
			line := d.edit(channel.Rolling)
			line.Packages = slices.DeleteFunc(line.Packages, func(q Package) bool { return q.Equal(p.ID) })
			d.report(Removed, channel.Rolling, p)
		}
	}

	for _, p := range wanted {
		if Find(held, p.ID) >= 0 {
			continue
		}
		if len(p.Needs) > 0 {
			return fmt.Errorf("%s needs %s, and the line %s holds nothing else; drop that requirement, or give --rolling=false", p.ID, prose.And(p.Needs), channel.Rolling)
		}
		d.roll(p)
	}
	return nil
}

// roll lists a stable package in the line. Its files come from where the stable minor gets them, if they are new.
func (d *Draft) roll(stable Package) {
	p := stable.In(channel.Rolling)
	p.Published = d.Updated
	for i, file := range stable.Files() {
		upload, isNew := d.Uploads[file.Path]
		if !isNew {
			upload.File = file
		}
		d.Uploads[p.Files()[i].Path] = upload
	}

	d.edit(channel.Rolling).insert(p)
	d.report(Added, channel.Rolling, p)
}

func (d *Draft) newestStable() []Package {
	newest := map[series]Package{}
	for _, minor := range d.Minors {
		for _, p := range minor.Named(rollingPackage) {
			if best, ok := newest[p.series()]; minor.Name.Channel == channel.Stable && (!ok || p.CompareVersions(best.ID) > 0) {
				newest[p.series()] = p
			}
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(a, b Package) int { return a.Compare(b.ID) })
}
