package catalog_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func withSettings(t *testing.T, text string, more ...string) catalog.Choice {
	t.Helper()
	return catalog.Choice{OverlayDir: testenv.WriteFiles(t, t.TempDir(), append(more, "kubeparcel.yaml", text)...)}
}

func TestMinorsAreReadHoweverTheListIsWritten(t *testing.T) {
	for _, list := range []string{"[1.30, 1.34]", "1.30, 1.34", "v1.34 v1.30", "\n- '1.30'\n- 1.34\n- 1.34"} {
		c, err := withSettings(t, "schema: 2\nminors: "+list).Load()
		testenv.Check(t, err)

		var minors []string
		for _, versionFile := range c.TeamVersionFiles() {
			minors = append(minors, versionFile.Minor.String())
		}
		if diff := cmp.Diff([]string{"1.30", "1.34"}, minors); diff != "" {
			t.Errorf("%q: (-want +got)\n%s", list, diff)
		}
	}
}

func TestEitherSchemaTakesEveryKey(t *testing.T) {
	for _, schema := range []string{"1", "2"} {
		c, err := withSettings(t, "schema: "+schema+"\nminors: 1.34\narches: amd64\nformats: deb\npackages: kubelet\ncompression: xz\n"+anAdvisory).Load()
		testenv.Check(t, err)
		if len(c.TeamVersionFiles()) != 1 || len(c.Advisories) != 1 {
			t.Errorf("schema %s gives %d minors and %d advisories", schema, len(c.TeamVersionFiles()), len(c.Advisories))
		}
	}
}

func TestAnOlderEditionMayLackAPackageOfTheSettings(t *testing.T) {
	choice := withSettings(t, "schema: 2\npackages: [only-in-a-later-edition]")
	choice.Edition = catalog.FirstEdition
	_, err := choice.Load()
	testenv.Check(t, err)

	_, err = withSettings(t, "schema: 2\nedition: 1\npackages: [only-in-a-later-edition]").Load()
	testenv.Contains(t, fmt.Sprint(err), "has no package")
}

func TestAnySettingsFileIsFoundInTheWorkingFolder(t *testing.T) {
	t.Setenv("KUBEPARCEL_CATALOG", "")
	for _, text := range []string{"schema: 1", "schema: 2", "schema: 3", "vendor: Acme", "\tminors: [", ""} {
		t.Chdir(testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yml", text))
		dir, note := catalog.FindOverlay()
		if dir != "." {
			t.Errorf("%q gives the overlay %q", text, dir)
		}
		testenv.Contains(t, note, "kubeparcel.yml")
	}
}
