// Package golden keeps the rendered output of every minor as text, so that a review shows what a change does to it.
//
// testdata/digests.txt has a digest for each target, and so tells which minors and packages a change touches.
// The oldest minor's file shows its output. Each later minor's file shows how it differs from the minor before.
package golden

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/digest"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

var update = flag.Bool("update", false, "rewrite the goldens")

func TestRenderedOutput(t *testing.T) {
	c, faults, err := catalog.Load("")
	testenv.Check(t, err)
	testenv.Check(t, faults.Err())

	goldens, known := map[string]string{}, catalogParagraphs(t)
	var previous output
	for i, versionFile := range c.VersionFiles {
		current := renderMinor(t, c, versionFile.Patch)
		goldens["digests.txt"] += current.digests

		name := versionFile.Minor.String() + ".txt"
		if i == 0 {
			goldens[name] = listing(current.files, known)
		} else {
			goldens[name] = fmt.Sprintf("What differs from %s.\n", c.VersionFiles[i-1].Minor) + changes(previous.files, current.files, known)
		}
		previous = current
	}

	if *update {
		rewrite(t, goldens)
	}
	for _, name := range slices.Sorted(maps.Keys(goldens)) {
		path := filepath.Join("testdata", name)
		want, _ := os.ReadFile(path) // a missing golden shows as a difference
		if difference := diff.Diff(path, want, "rendered", []byte(goldens[name])); difference != nil {
			t.Errorf("%s\nIf the change is meant, run make goldens.", difference)
		}
	}
}

// rewrite replaces the whole folder, so that a minor that was dropped leaves no golden behind.
func rewrite(t *testing.T, goldens map[string]string) {
	t.Helper()
	testenv.Check(t, os.RemoveAll("testdata"))
	testenv.Check(t, os.Mkdir("testdata", 0o755))
	for name, text := range goldens {
		testenv.Check(t, os.WriteFile(filepath.Join("testdata", name), []byte(text), 0o644))
	}
}

// output is all that is rendered for one minor.
type output struct {
	files   []file
	digests string // a line for each target
}

// file is a rendered file. Its name holds no version, so that it is the same in every minor.
type file struct{ name, text string }

func renderMinor(t *testing.T, c *catalog.Catalog, patch version.Version) output {
	t.Helper()
	// kubeparcel's own package belongs to no minor.
	names := slices.DeleteFunc(c.SpecNames(), func(name string) bool { return name == "kubeparcel" })
	planned, err := plan.Make(c, plan.Request{
		Versions: []version.Version{patch}, Packages: names, Arches: []platform.Arch{platform.AMD64}, Formats: platform.Formats(),
	})
	testenv.Check(t, err)

	var out output
	for _, target := range planned.Targets {
		p, faults := render.Render(c, target)
		testenv.Check(t, faults.Err())
		tree, err := p.Tree(render.DefaultCompression)
		testenv.Check(t, err)

		parts := strings.Split(target.String(), "/") // package, version, architecture, format
		var whole []byte
		for _, f := range tree {
			out.files = append(out.files, file{parts[0] + "/" + parts[3] + "/" + f.Path, string(f.Data)})
			whole = fmt.Appendf(whole, "%s %d\n%s", f.Path, len(f.Data), f.Data)
		}
		out.digests += fmt.Sprintf("%s %.12s %s\n", patch.Minor(), digest.Bytes(whole).SHA256, target)
	}
	return out
}
