package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/lint"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const toolSpec = "schema: 1\nversion: 1.0.0\ndate: 2026-01-01\nsummary: A tool\nlicense: Proprietary\n"

// twoEditions lays an overlay over two made-up editions. The second drops a file, changes one, and adds a file and a value.
func twoEditions(t *testing.T, overlayFiles ...string) (first, second *catalog.Catalog) {
	t.Helper()
	const minor = "schema: 1\npatch: 1.34.0\n"
	firstDir := testenv.WriteFiles(t, t.TempDir(), "versions/1.34.yaml", minor, "packages/old", "old", "packages/changed", "1", "packages/same", "same",
		"specs/tool.yaml", toolSpec+"contents: [{src: old, dst: /old}, {src: changed, dst: /changed}, {src: same, dst: /same}]")
	secondDir := testenv.WriteFiles(t, t.TempDir(), "versions/1.34.yaml", minor, "packages/new", "${{ values.word }}", "packages/changed", "2", "packages/same", "same",
		"specs/tool.yaml", toolSpec+"values: [{name: word, default: a}, {name: unused, default: a}]\n"+
			"contents: [{src: new, dst: /new, expand: true}, {src: changed, dst: /changed}, {src: same, dst: /same}]")
	overlay := testenv.WriteFiles(t, t.TempDir(), overlayFiles...)

	frozen, _ := catalog.Pretend(1, firstDir, "")
	catalog.PretendEarlier(t, frozen)
	first, _ = catalog.Pretend(1, firstDir, overlay)
	second, faults := catalog.Pretend(2, secondDir, overlay)
	testenv.Check(t, faults.Err())
	return first, second
}

func TestAnOverlayMayNameWhatOnlyAnEarlierEditionHas(t *testing.T) {
	_, c := twoEditions(t, "specs/tool.yaml", "schema: 1\ncontents: [{dst: /old, disabled: true}, {src: old, dst: /moved}, {dst: /never, disabled: true}]")

	faults, _, err := lint.Check(c)
	testenv.Check(t, err)

	if len(faults) != 1 || faults[0].Message != "there is no entry /never to disable" {
		t.Errorf("the faults are:\n%v", faults)
	}
}

func TestOnlyReplacedFilesThatHaveChangedGetANote(t *testing.T) {
	first, second := twoEditions(t, "packages/old", "mine", "packages/changed", "mine", "packages/same", "mine", "packages/new", "mine", "packages/own", "mine")

	notes := lint.Notes(second)

	if len(notes) != 3 || len(lint.Notes(first)) != 0 {
		t.Fatalf("the notes are %v", notes)
	}
	testenv.Contains(t, notes[0].Message+notes[0].Command, "has changed since edition 1", "kubeparcel diff packages/changed --edition 1,2")
	testenv.Contains(t, notes[1].Message+notes[2].Message, "was dropped since edition 1", "keeps the packaging of edition 1")
}

func TestAnOverlaysOwnValueAndFileStayApartFromLaterNamesakes(t *testing.T) {
	_, c := twoEditions(t, "packages/new", "mine is ${{ values.word }}",
		"specs/tool.yaml", "schema: 1\nvalues: [{name: word, default: false}]\ncontents: [{src: new, dst: /mine, expand: true}]")
	testenv.Check(t, c.Set("word", "true"))

	p, faults := render.Render(c, plan.Target{Spec: c.Specs["tool"], Revision: "1", Arch: platform.All, Format: platform.DEB})
	testenv.Check(t, faults.Err())

	texts := map[string]string{}
	for _, file := range p.Files {
		texts[file.Path] = string(file.Data)
	}
	if texts["/mine"] != "mine is true" || texts["/new"] != "a" {
		t.Errorf("the files are %q", texts)
	}
	testenv.Contains(t, fmt.Sprint(lint.Notes(c)), "has a value word too", "has a file packages/new too")
}

// Every package that edition 2 added, whether the overlay's has a version of its own or a companion's.
func TestAnOverlaysOwnPackageStaysApartFromALaterNamesake(t *testing.T) {
	newest, _ := load(t)
	first, _, err := catalog.LoadEdition("", catalog.FirstEdition)
	testenv.Check(t, err)

	const contents = "contents: [{link: x, dst: /mine}]"
	if c, faults := load(t, "specs/kubeadm-images-1.34.yaml", toolSpec+contents); faults != "" || c.Specs["kubeadm-images-1.34"].HasImages() {
		t.Errorf("a minor's own package has displaced the overlay's; %s", faults)
	}

	for _, name := range slices.DeleteFunc(newest.SpecNames(), func(name string) bool { return first.Specs[name] != nil || newest.Specs[name].IsOfOneMinor() }) {
		for _, files := range [][]string{
			{"specs/" + name + ".yaml", toolSpec + contents},
			{"specs/" + name + ".yaml", strings.Replace(toolSpec, "1.0.0", name, 1) + contents, "versions/1.34.yaml", "schema: 1\ncompanions: {" + name + ": 1.0.0}"},
		} {
			c, faults := load(t, files...)
			spec := c.Specs[name]
			if faults != "" || len(spec.Contents) != 1 || len(spec.Requires)+len(spec.Scripts) != 0 || spec.Source.URL.Value != "" {
				t.Errorf("%s has %d entries; %s", name, len(spec.Contents), faults)
			}
			for _, versionFile := range c.VersionFiles {
				if v, known := spec.VersionFor(versionFile, versionFile.Patch); known && v.String() != "1.0.0" {
					t.Errorf("%s has the built-in version %s", name, v)
				}
			}
			testenv.Contains(t, fmt.Sprint(lint.Notes(c)), "has a package "+name+" too")
		}

		c, _ := load(t, "specs/"+name+".yaml", "schema: 1\n"+contents)
		if newest.Specs[name].Family.Name != "" {
			name += "-1.34"
		}
		if len(c.Specs[name].Contents) != len(newest.Specs[name].Contents)+1 {
			t.Errorf("a partial spec does not extend %s", name)
		}
	}
}

func TestAChangeThatTheOtherEditionCannotSeeIsMoreThanTheEdition(t *testing.T) {
	for _, c := range []struct {
		path, text  string
		onlyEdition bool
	}{
		{"packages/same", "mine", true},
		{"kubeparcel.yaml", "schema: 1\nvalues: {unused: b, word: a}", true},
		{"specs/tool.yaml", "schema: 1\ncontents: [{dst: /old, disabled: true}]", true},
		{"kubeparcel.yaml", "schema: 1\nvalues: {word: b}", false},
		{"packages/new", "mine", false},
		{"specs/tool.yaml", "schema: 1\ncontents: [{dst: /new, disabled: true}]", false},
		{"specs/tool.yaml", "schema: 1\ncontents: [{src: new, dst: /again}]", false},
	} {
		first, second := twoEditions(t, c.path, c.text)
		target := plan.Target{Spec: second.Specs["tool"], Revision: "1", Arch: platform.All, Format: platform.DEB}
		p, faults := render.Render(second, target)
		testenv.Check(t, faults.Err())

		if _, ok := render.InSibling(p, second, first); ok != c.onlyEdition {
			t.Errorf("%s with %q: got %t", c.path, c.text, ok)
		}
	}
}

// An overlay that names a dropped file or entry gets it from an earlier edition. Nothing does that for a value or a package.
func TestNoEditionDropsAValueOrAPackage(t *testing.T) {
	newest, _ := load(t)
	siblings, err := newest.Siblings()
	testenv.Check(t, err)

	for _, earlier := range siblings {
		for name := range earlier.Values {
			if newest.Values[name] == nil {
				t.Errorf("the value %s of edition %d is gone, and overlays may set it", name, earlier.Edition)
			}
		}
		for name := range earlier.Specs {
			if newest.Specs[name] == nil {
				t.Errorf("the package %s of edition %d is gone, and overlays may extend it", name, earlier.Edition)
			}
		}
	}
}
