package catalog_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestABinaryFileIsKeptByteForByte(t *testing.T) {
	for _, data := range []string{"\x89PNG\r\n\x1a\n", "\ufeffa\r\n\x00", "caf\xe9\r\n", "\xff\xfea\x00\x00\x00", "\ufeffa\xff"} {
		c, _ := load(t, "packages/blob", data)

		if file, err := c.File("packages/blob"); err != nil || string(file.Data) != data || file.IsText {
			t.Errorf("%q gives %+v, %v", data, file, err)
		}
	}
}

func TestTextInUTF16BecomesUTF8(t *testing.T) {
	c, _ := load(t, "packages/text", "\xff\xfea\x00\xe9\x00\r\x00\n\x00")

	if file, err := c.File("packages/text"); err != nil || string(file.Data) != "aé\n" {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestAnOverlaysFileReplacesTheBuiltInOne(t *testing.T) {
	const path = "packages/kubelet/kubelet.service"
	one, _ := load(t, path, "one")
	other, _ := load(t, path, "other")

	if file, err := one.File(path); err != nil || string(file.Data) != "one" || !slices.Equal(one.Shadowed, []string{path}) {
		t.Errorf("got %q and %v; shadowed are %v", file.Data, err, one.Shadowed)
	}
	if one.Digest() == other.Digest() {
		t.Error("the digest does not depend on the file's text")
	}
}

func TestAFolderOfOtherThingsIsNoCatalog(t *testing.T) {
	_, _, err := catalog.Load(testenv.WriteFiles(t, t.TempDir(), "main.go", ""))
	testenv.Contains(t, fmt.Sprint(err), "is not an overlay")
}

func TestAMisspeltOrRefusedKeyIsNotAlsoMissing(t *testing.T) {
	_, faults := load(t, "specs/tool.yaml", "schema: 1\nversion: 1.0.0\ndate: soon\nsumary: A tool\n", "specs/other.yaml", "schema: 1\nversion: 1.0.0")

	testenv.Contains(t, faults, `"soon" is not a date`, `did you mean "summary"`,
		`tool.yaml:1: the key "license" is missing`, `other.yaml:1: the key "date" is missing`)
	testenv.Lacks(t, faults, `tool.yaml:1: the key "date"`, `tool.yaml:1: the key "summary"`)
}
