package update_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/update"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const (
	runc       = "kubernetes-runc"
	containerd = "kubernetes-containerd"

	onlyOneMinor = "schema: 2\nminors: 1.90\narches: amd64\n"
	dependencies = `dependencies:
  - {name: registry.k8s.io/pause, version: 3.11}
  - {name: "registry.k8s.io/pause: dependents", version: 3.10}
  - name: "cni"
    version: 1.20.1
    refPaths: [{path: a, match: b}]
  - {name: crictl, version: v1.89.0}
`
)

var today = time.Date(2026, time.December, 30, 0, 0, 0, 0, time.UTC)

func updateFrom(t *testing.T, dir string, sources ...string) string {
	t.Helper()
	report, err := update.Run(t.Context(), update.Request{Catalog: catalog.Choice{OverlayDir: dir}, Sources: sources, Today: today})
	testenv.Check(t, err)
	return strings.Join(report.Notes(), "\n")
}

// mirrorWith returns a folder with the marker of 1.90.0, and the amd64 download of each of a companion's versions.
func mirrorWith(t *testing.T, name string, versions ...string) string {
	t.Helper()
	return publish(t, testenv.WriteFiles(t, t.TempDir(), "release/stable-1.90.txt", "v1.90.0"), name, versions...)
}

func publish(t *testing.T, mirror, name string, versions ...string) string {
	t.Helper()
	for _, v := range versions {
		path := strings.ReplaceAll(map[string]string{
			runc:             "opencontainers/runc/releases/download/vV/runc.amd64",
			containerd:       "containerd/containerd/releases/download/vV/containerd-static-V-linux-amd64.tar.gz",
			"cri-tools":      "kubernetes-sigs/cri-tools/releases/download/vV/crictl-vV-linux-amd64.tar.gz",
			"kubernetes-cni": "containernetworking/plugins/releases/download/vV/cni-plugins-linux-amd64-vV.tgz",
		}[name], "V", v)
		testenv.WriteFiles(t, mirror, path, "a program", path+".sha256", strings.Repeat("0", 64))
	}
	return mirror
}

// overlayWith returns an overlay for 1.90 alone, with one companion's version and further settings.
func overlayWith(t *testing.T, name, v, settings string) string {
	t.Helper()
	return testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", onlyOneMinor+settings,
		"versions/1.90.yaml", fmt.Sprintf("schema: 1\npatch: 1.90.0\ncompanions: {%s: %s}\n", name, v))
}

func versionFile(t *testing.T, dir string, minor int) *catalog.VersionFile {
	t.Helper()
	c, err := catalog.Choice{OverlayDir: dir}.Load()
	testenv.Check(t, err)
	found, err := c.VersionFile(version.Minor{Major: 1, Number: minor})
	testenv.Check(t, err)
	return found
}

func served(t *testing.T, dir string) string {
	t.Helper()
	return testenv.Serve(t, http.FileServer(http.Dir(dir)))
}

func TestACompanionRisesToTheNewestReleaseThatSuitsIt(t *testing.T) {
	for _, c := range []struct{ what, name, from, published, settings, want string }{
		{"the newest patch, past a gap", runc, "1.20.1", "1.20.1 1.20.2 1.20.6 1.21.0", "", "1.20.6"},
		{"never down", runc, "1.20.3", "1.20.1 1.20.2", "", "1.20.3"},
		{"from a candidate to its release", runc, "1.20.0-rc.1", "1.20.0", "", "1.20.0"},
		{"held", runc, "1.20.1", "1.20.2", "hold: " + runc, "1.20.1"},
		{"a vendor's build", runc, "1.20.1+acme.1", "1.20.2", "", "1.20.1+acme.1"},
		{"still among the newest three", runc, "1.20.1", "1.20.1 1.21.0 1.22.0", "", "1.20.1"},
		{"no longer among them", runc, "1.20.1", "1.20.2 1.21.0 1.21.1 1.22.0 1.23.0", "", "1.21.1"},
		{"past its date, and so is the next", containerd, "2.1.8", "2.1.9 2.2.0 2.3.9 2.3.10 2.4.0", "", "2.3.10"},
		{"a long-term series with later ones", containerd, "2.3.9", "2.3.9 2.4.0 2.5.0 2.6.0", "", "2.3.9"},
		{"a team's own date", containerd, "2.1.8", "2.1.9 2.3.9", "companions: {" + containerd + ": {endOfLife: {2.1: 2030-01-01}}}", "2.1.9"},
		{"the minor's own series", "cri-tools", "1.89.0", "1.89.1 1.90.0 1.90.1 1.91.0", "", "1.90.1"},
	} {
		mirror := mirrorWith(t, c.name, strings.Fields(c.published)...)
		for _, source := range []string{mirror, served(t, mirror)} {
			dir := overlayWith(t, c.name, c.from, c.settings)
			notes := updateFrom(t, dir, source)

			if got := versionFile(t, dir, 90).Companions[c.name].Upstream(); got != c.want {
				t.Errorf("%s: from %s, %s became %s, and not %s:\n%s", c.what, source, c.from, got, c.want, notes)
			}
		}
	}
}

func TestWhatKeepsACompanionFromItsFixesIsSaid(t *testing.T) {
	const builds = "packages: [" + runc + ", " + containerd + "]\n"
	everything := func(status int, body string) string {
		return runc + "=" + testenv.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
	}
	atTheTop := testenv.WriteFiles(t, t.TempDir(), "runc.amd64", "a program")

	for _, c := range []struct{ name, from, settings, source, note string }{
		{runc, "1.20.1", builds, runc + "=" + atTheTop, "no source has its releases"},
		{runc, "1.20.1", "", everything(http.StatusOK, "<html>Sign in</html>"), "holds no SHA-256"},
		{runc, "1.20.1", "", everything(http.StatusUnauthorized, ""), "401"},
		{runc, "1.20.1+acme.1", "", runc + "=" + mirrorWith(t, runc, "1.20.2"), "1.20.2 is out, and the vendor build stays"},
		{containerd, "2.1.9", builds, containerd + "=" + mirrorWith(t, containerd, "2.1.9"), "2.1 gets no more fixes"},
	} {
		dir := overlayWith(t, c.name, c.from, c.settings)

		testenv.Contains(t, updateFrom(t, dir, mirrorWith(t, runc), c.source), c.note)
		testenv.Contains(t, testenv.ReadFile(t, dir, "versions/1.90.yaml"), c.name+": "+c.from)
	}
}

func TestAReleaseWaitsUntilEveryArchitectureHasIt(t *testing.T) {
	mirror, dir := mirrorWith(t, runc, "1.20.2", "1.20.3"), overlayWith(t, runc, "1.20.1", "")
	testenv.WriteFiles(t, mirror, "opencontainers/runc/releases/download/v1.20.2/runc.arm64", "a program")
	testenv.WriteFiles(t, dir, "kubeparcel.yaml", "schema: 2\nminors: 1.90\narches: [amd64, arm64]")

	testenv.Contains(t, updateFrom(t, dir, mirror), "1.20.2 replaces 1.20.1", "the sources have 1.20.3, but not for arm64")
}

func TestATeamsOwnCompanionRisesUnlessItsChecksumIsPinned(t *testing.T) {
	site := served(t, testenv.WriteFiles(t, t.TempDir(), "agent-1.0.1", "a program", "agent-1.0.1.sha256", strings.Repeat("0", 64)))
	spec := "{schema: 1, version: agent, date: 2026-12-25, summary: An agent, license: Apache-2.0, contents: [{binary: agent, dst: /usr/bin/agent}], " +
		"source: {url: '" + site + "/agent-${{ version }}'%s}}"

	for pin, want := range map[string]string{"": "1.0.1 replaces 1.0.0", ", sha256: {amd64: " + strings.Repeat("a", 64) + "}": "its spec has a sha256"} {
		dir := overlayWith(t, "agent", "1.0.0", "packages: agent\nsources: "+mirrorWith(t, runc))
		testenv.WriteFiles(t, dir, "specs/agent.yaml", fmt.Sprintf(spec, pin))

		testenv.Contains(t, updateFrom(t, dir), want)
	}
}

func TestWhatKubernetesStatesIsReadAtTheNewPatchsTagFromAMirrorOfEitherHost(t *testing.T) {
	for _, folder := range []string{
		"kubernetes/kubernetes", "raw.githubusercontent.com/kubernetes/kubernetes", "kubernetes/kubernetes/raw", "github.com/kubernetes/kubernetes/raw",
	} {
		mirror, dir := mirrorWith(t, "kubernetes-cni", "1.20.1", "1.20.2"), overlayWith(t, "cri-tools", "1.88.0", "")
		testenv.WriteFiles(t, mirror, "release/stable-1.90.txt", "v1.90.2", folder+"/v1.90.2/build/dependencies.yaml", dependencies)

		notes := updateFrom(t, dir, served(t, mirror))

		testenv.Contains(t, notes, "goes with the pause image 3.10, says http://127.0.0.1", folder+"/v1.90.2/", "tested with 1.89.0, which no source has yet")
		testenv.Contains(t, testenv.ReadFile(t, dir, "versions/1.90.yaml"), "patch: 1.90.2\n", "pause: 3.10\n", "kubernetes-cni: 1.20.2", "cri-tools: 1.88.0")
	}
}

func TestAFailedLookUpIsANoteAndStopsNoOtherMinor(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, note string
	}{
		{http.StatusNotFound, "", "kubernetes/kubernetes/v1.91.0/build/dependencies.yaml is not in"},
		{http.StatusForbidden, "", "not allowed"},
		{http.StatusUnauthorized, "", "401"},
		{http.StatusOK, "<html>Sign in</html>", "is not a list of dependencies"},
		{http.StatusOK, "dependencies: [{name: cni, version: 2.0.0-rc.1}]", "does not list the pause image"},
		{http.StatusOK, `dependencies: [{name: "registry.k8s.io/pause: dependents", version: "1\npatch: 9.9.9"}]`, "is not an image's tag"},
	} {
		files := mirrorWith(t, "kubernetes-cni", "1.20.1")
		testenv.WriteFiles(t, files, "release/stable-1.91.txt", "v1.91.0", "kubernetes/kubernetes/v1.90.0/build/dependencies.yaml", dependencies)
		mirror := http.NewServeMux()
		mirror.Handle("/", http.FileServer(http.Dir(files)))
		mirror.HandleFunc("/kubernetes/kubernetes/v1.91.0/", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		dir := overlayWith(t, runc, "1.20.0", "")

		testenv.Contains(t, updateFrom(t, dir, testenv.Serve(t, mirror)), "the pause image of Kubernetes 1.91 is still unknown", c.note)
		testenv.Contains(t, testenv.ReadFile(t, dir, "versions/1.91.yaml"), "kubernetes-cni: 1.20.1", runc+": 1.20.0")
	}
}

func TestAnEarlierUpdateDoesNotHideANewerBuiltInPackage(t *testing.T) {
	mirror := testenv.WriteFiles(t, t.TempDir(), "stable-1.34.txt", "v1.34.0")
	dir := testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", "schema: 2\nminors: 1.34", "versions/1.34.yaml", "schema: 1\ncompanions: {kubens: 0.9.0}")

	testenv.Contains(t, updateFrom(t, dir, mirror), "replaces 0.9.0, from the built-in catalog")
}

func TestAnUpdatedOverlayStillServesAnEditionThatLacksItsCompanions(t *testing.T) {
	dir := overlayWith(t, "cri-tools", "1.90.0", "")
	updateFrom(t, dir, mirrorWith(t, runc))
	testenv.Contains(t, testenv.ReadFile(t, dir, "versions/1.90.yaml"), runc)

	_, err := catalog.Choice{OverlayDir: dir, Edition: catalog.FirstEdition}.Load()
	testenv.Check(t, err)
}

func TestOnlyTheMinorsOfTheSettingsAreUpdated(t *testing.T) {
	mirror := testenv.WriteFiles(t, t.TempDir(), "stable-1.33.txt", "v1.33.99", "stable-1.34.txt", "v1.34.99")
	dir := testenv.WriteFiles(t, t.TempDir(), "kubeparcel.yaml", "schema: 2\nminors: [1.34]\npackages: kubelet")

	notes := updateFrom(t, dir, mirror)

	if written, _ := os.ReadDir(filepath.Join(dir, "versions")); len(written) != 1 || written[0].Name() != "1.34.yaml" || notes != "" {
		t.Errorf("it wrote %v, with the notes %q", written, notes)
	}
}
