package catalog_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func load(t *testing.T, pathsAndTexts ...string) (*catalog.Catalog, string) {
	t.Helper()
	c, faults, err := catalog.Load(testenv.WriteFiles(t, t.TempDir(), pathsAndTexts...))
	testenv.Check(t, err)
	return c, faults.Error()
}

func TestAnOverlayChangesOnlyWhatItNames(t *testing.T) {
	c, faults := load(t, "versions/1.34.yml", "schema: 1\npatch: 1.34.3\ncompanions: {cri-tools: v1.34.1}\nreleased:\n")
	versionFile, err := c.VersionFile(version.Minor{Major: 1, Number: 34})
	if err != nil || faults != "" {
		t.Fatal(err, faults)
	}
	got := []string{versionFile.Patch.String(), versionFile.Companions["cri-tools"].String(), versionFile.Companions["kubernetes-cni"].String(), versionFile.Released.String()}
	if want := []string{"1.34.3", "1.34.1", "1.7.1", "2025-08-27"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEncodingsGiveTheSameCatalog(t *testing.T) {
	const settings, unit = "schema: 1\nmaintainer: Команда 平台 <team@example.org>\n", "[Service]\nNice=5\n"
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		testenv.Check(t, err)
		return encoded
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	clean, _ := load(t, "kubeparcel.yaml", settings, "packages/a.conf", unit)
	for name, save := range map[string]func(string) string{
		"CRLF": crlf, "BOM": func(s string) string { return "\ufeff" + s }, "UTF-16": func(s string) string { return utf16(crlf(s)) },
	} {
		c, faults := load(t, "kubeparcel.yml", save(settings), "packages/a.conf", save(unit),
			"specs/kubelet.yaml~", "junk", "specs/.kubelet.yaml.swp", "\x00", "specs/#kubelet.yaml#", "junk", "versions/1.34.yaml.bak", "junk")
		file, err := c.File("packages/a.conf")
		if faults != "" || err != nil || c.Digest() != clean.Digest() || string(file.Data) != unit {
			t.Errorf("%s: faults %q, error %v, unit %q", name, faults, err, file.Data)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"kubeparcel.yaml", "schema: 3", "needs a newer kubeparcel"},
		{"kubeparcel.yaml", "schema: 1\nmaintainer: nobody", "kubeparcel.yaml:2: maintainer"},
		{"kubeparcel.yaml", "schema: 1\nvalues: {hardend: true}", `did you mean "hardened"`},
		{"kubeparcel.yaml", "schema: 1\nvalues: {hardened: maybe}", "neither true nor false"},
		{"kubeparcel.yaml", "schema: 1\nrevisions: [{revision: 2, package: kubelt}]", `did you mean "kubelet"`},
		{"kubeparcel.yaml", "schema: 1\nvendor: caf\xe9", "not UTF-8"},
		{"versions/1.39.yaml", "schema: 1", `"patch" is missing`},
		{"versions/1.39.yaml", "schema: 1\npatch: 1.38.2", "does not belong to 1.39"},
		{"versions/1.34.yaml", "schema: 1\ncompanions: {critools: 1.34.0}", "no spec has `version: critools`"},
		{"versions/next.yaml", "schema: 1", "named after its minor"},
		{"specs/tool.yaml", "schema: 1\nname: other", "differs from the file's"},
		{"specs/tool.yaml", "schema: 1\nversion: 1.2", `"1.2" is not kubernetes`},
		{"specs/old/kubelet.yaml", "schema: 1", "lies in a subfolder"},
		{"specs/tool.json", "{}", "does not end in .yaml"},
	} {
		_, faults := load(t, c.path, c.text)
		testenv.Contains(t, faults, c.want)
	}
}

func TestTwoSpellingsOfOneFileAreAFault(t *testing.T) {
	_, faults := load(t, "versions/1.34.yaml", "schema: 1", "versions/v1.34.yml", "schema: 1")
	testenv.Contains(t, faults, "1.34.yaml is there too")
}

func TestALoopOfLinksIsAFault(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "packages/a", "")
	testenv.Check(t, os.Symlink(".", filepath.Join(dir, "packages/again")))
	_, faults, err := catalog.Load(dir)
	testenv.Check(t, err)
	testenv.Contains(t, faults.Error(), "nested deeper")
}

func TestKubeletFactsAddUpOverTheMinors(t *testing.T) {
	c, _ := load(t)
	before, after := c.Kubelet(version.Minor{Major: 1, Number: 34}), c.Kubelet(version.Minor{Major: 1, Number: 36})
	const flag = "--pod-infra-container-image"
	if !slices.Contains(before.Flags, flag) || slices.Contains(before.DroppedFlags, flag) || before.RefusesCgroupV1 {
		t.Errorf("1.34: %+v", before)
	}
	if slices.Contains(after.Flags, flag) || !slices.Contains(after.DroppedFlags, flag) || !after.RefusesCgroupV1 {
		t.Errorf("1.36: %+v", after)
	}
}
