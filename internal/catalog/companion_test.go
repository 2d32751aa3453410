package catalog_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestNoMinorNamesARuntimeThatHadEndedOrIsOlderThanBefore(t *testing.T) {
	c, err := catalog.Choice{}.Load()
	testenv.Check(t, err)
	before, err := catalog.Choice{Edition: catalog.NewestEdition - 1}.Load()
	testenv.Check(t, err)

	for _, name := range c.CompanionNames() {
		var floor version.Version
		for _, versionFile := range c.VersionFiles {
			v := versionFile.Companions[name]
			if v.IsZero() || v.Compare(floor) < 0 || c.Companions[name].EndedBy(v.Minor(), c.Specs[name].Date.Time()) {
				t.Errorf("%s has %s %s, after %s in the minor before", versionFile.Minor, name, v, floor)
			}
			if then, err := before.VersionFile(versionFile.Minor); err == nil && v.Compare(then.Companions[name]) < 0 {
				t.Errorf("%s has %s %s, and had %s in the edition before", versionFile.Minor, name, v, then.Companions[name])
			}
			floor = v
		}
	}
}

func TestASeriesEndsAfterItsLastDayOrWithALaterOne(t *testing.T) {
	c, err := catalog.Choice{Edition: 2}.Load()
	testenv.Check(t, err)

	for _, want := range []struct{ name, version, day, note string }{
		{"kubernetes-containerd", "2.2.10", "2026-11-06", ""},
		{"kubernetes-containerd", "2.2.10", "2026-11-07", "kubernetes-containerd 2.2 reached its end of life on 2026-11-06"},
		{"kubernetes-containerd", "2.0.15", "2026-11-07", ""},
		{"kubernetes-runc", "1.2.6", "2026-11-07", "kubernetes-runc 1.2 reached its end of life and"},
		{"kubernetes-runc", "1.5.3", "2026-11-07", ""},
	} {
		v, _ := version.Parse(want.version)
		day, _ := time.Parse(time.DateOnly, want.day)

		note, hasEnded := c.NoteOnEnd(c.Specs[want.name], v, day)
		if testenv.Contains(t, note, want.note); hasEnded != (want.note != "") {
			t.Errorf("%+v gives %q", want, note)
		}
	}
}

func TestAMisspeltHoldIsAFault(t *testing.T) {
	_, err := catalog.Choice{OverlayDir: testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", "schema: 2\nhold: [kubernetes-runk]")}.Load()
	testenv.Contains(t, fmt.Sprint(err), `kubeparcel.yaml:2: hold: "kubernetes-runk" is no companion`, "kubernetes-runc")
}
