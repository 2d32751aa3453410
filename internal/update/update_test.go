package update_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/update"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// run runs `versions update` on an overlay. Each marker is given as a name and then its text.
func run(t *testing.T, dir string, dryRun bool, markers ...string) (update.Report, error) {
	t.Helper()
	mirror := t.TempDir()
	testenv.WriteFiles(t, filepath.Join(mirror, "release"), markers...)
	return update.Run(t.Context(), update.Request{Catalog: catalog.Choice{OverlayDir: dir}, Sources: []string{mirror}, DryRun: dryRun})
}

func TestOnlyANewerUpstreamPatchIsWritten(t *testing.T) {
	for _, c := range []struct {
		patch, marker string
		outcome       update.Outcome
		after         string
	}{
		{"1.34.3", "v1.34.4", update.Newer, "1.34.4"},
		{"1.34.0-rc.1", "v1.34.0", update.Newer, "1.34.0"},
		{"1.34.3", "v1.34.3", update.Current, "1.34.3"},
		{"1.34.3", "v1.34.2", update.Ahead, "1.34.3"},
		{"1.34.3+acme.1", "v1.34.4", update.Vendored, "1.34.3+acme.1"},
	} {
		dir := testenv.WriteFiles(t, t.TempDir(), "versions/v1.34.yml", "schema: 1\npatch: "+c.patch)
		report, err := run(t, dir, false, "stable-1.34.txt", c.marker, "latest-1.34.txt", "v1.34.0-rc.2")
		testenv.Check(t, err)

		got := report.Minors[slices.IndexFunc(report.Minors, func(p update.Patch) bool { return p.Minor.Number == 34 })].Outcome
		if text := testenv.ReadFile(t, dir, "versions/v1.34.yml"); got != c.outcome || text != "schema: 1\npatch: "+c.after {
			t.Errorf("%s with the marker %s is %s, and leaves %q", c.patch, c.marker, got, text)
		}
	}
}

func TestABuiltInMinorGetsANewFileExceptInADryRun(t *testing.T) {
	dir := t.TempDir()
	_, err := run(t, dir, true, "stable-1.34.txt", "v1.34.99")
	if written, _ := os.ReadDir(dir); err != nil || len(written) > 0 {
		t.Fatalf("a dry run wrote %v, with %v", written, err)
	}

	_, err = run(t, dir, false, "stable-1.34.txt", "v1.34.99")
	testenv.Check(t, err)
	testenv.Contains(t, testenv.ReadFile(t, dir, "versions/1.34.yaml"), "schema: 1\npatch: 1.34.99\n")
}

func TestEachReleasedMinorGetsAFileOnce(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "versions/1.90.yaml", "schema: 1\npatch: 1.90.0\ncriSocket: instance-config.yaml")
	markers := []string{"stable-1.91.txt", "v1.91.5", "stable-1.92.txt", "v1.92.1", "stable.txt", "v1.92.1", "latest.txt", "v1.93.0-alpha.1"}

	report, err := run(t, dir, false, markers...)
	testenv.Check(t, err)

	testenv.Contains(t, fmt.Sprint(report.NewMinors, report.Notes()), "[1.91.5 1.92.1 1.93.0~alpha.1]", "1.92 is a new minor", "1.93 has the pre-release")
	testenv.Contains(t, testenv.ReadFile(t, dir, "versions/1.92.yaml"), "# Not known: its end of life", "patch: 1.92.1\ncompanions:\n  cri-tools: ", "kubens: ", "criSocket: instance-config.yaml")
	testenv.Lacks(t, fmt.Sprint(report.Files), "1.93")

	if again, err := run(t, dir, false, markers...); err != nil || len(again.Files) > 0 {
		t.Errorf("a second update wrote %v, with %v", again.Files, err)
	}
}

func TestTheSettingsMayListAMinorBeforeItHasAFile(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", "schema: 2\nminors: [1.92]", "versions/1.90.yaml", "schema: 1\npatch: 1.90.0")

	_, err := run(t, dir, false, "stable-1.91.txt", "v1.91.0")
	testenv.Contains(t, fmt.Sprint(err), "lists Kubernetes 1.92, which has no release marker")

	report, err := run(t, dir, false, "stable-1.91.txt", "v1.91.0", "latest-1.92.txt", "v1.92.0-rc.1")
	testenv.Check(t, err)
	testenv.Contains(t, fmt.Sprint(report.Notes(), versionFile(t, dir, 92).Patch), "to build Kubernetes 1.91, add it to `minors`", "1.92.0~rc.1")
}

func TestAMarkerThatMayNotBeReadIsNotCalledAbsent(t *testing.T) {
	mirror := testenv.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/release/stable-1.34.txt" {
			fmt.Fprint(w, "v1.34.99")
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))

	notes := updateFrom(t, testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", "schema: 2\nminors: [1.33, 1.34]"), mirror)
	testenv.Contains(t, notes, "the newest patch of 1.33 is unknown", "not allowed")

	_, err := update.Run(t.Context(), update.Request{Sources: []string{mirror + "/closed"}, DryRun: true})
	testenv.Contains(t, fmt.Sprint(err), "no release marker can be read", "not allowed")
}

func TestAWrongMirrorIsAnError(t *testing.T) {
	_, err := run(t, t.TempDir(), false, "stable-1.34.txt", "v1.35.0")
	testenv.Contains(t, fmt.Sprint(err), "of another minor")

	_, err = run(t, t.TempDir(), false, "unrelated.txt", "")
	testenv.Contains(t, fmt.Sprint(err), "no release marker")
}

func TestAnEditionWithNoneOfTheTeamsMinorsIsAnError(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", "schema: 2\nminors: [1.90]")
	choice := catalog.Choice{OverlayDir: dir, Edition: catalog.FirstEdition}

	_, err := update.Run(t.Context(), update.Request{Catalog: choice, Sources: []string{t.TempDir()}})
	testenv.Contains(t, fmt.Sprint(err), "edition 1 has none of the minors")
}
