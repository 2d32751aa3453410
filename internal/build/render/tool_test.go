package render_test

import (
	"fmt"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const toolSpec = "schema: 1\nversion: 1.2.0\ndate: 2026-01-01\nsummary: A tool\nlicense: Apache-2.0\n"

// tool returns a catalog with a made-up package, and a target of it. The files come as pairs of a path and a text.
func tool(t *testing.T, f platform.Format, restOfSpec string, files ...string) (*catalog.Catalog, plan.Target) {
	t.Helper()
	dir := testenv.WriteFiles(t, t.TempDir(), append(files, "specs/tool.yaml", toolSpec+restOfSpec, "packages/mine", "mine\n")...)
	c, faults, err := catalog.Load(dir)
	testenv.Check(t, err)
	testenv.Check(t, faults.Err())

	planned, err := plan.Make(c, plan.Request{
		Versions: []version.Version{c.VersionFiles[0].Patch},
		Packages: []string{"tool"},
		Arches:   []platform.Arch{platform.AMD64},
		Formats:  []platform.Format{f},
	})
	testenv.Check(t, err)
	return c, planned.Targets[0]
}

func renderTool(t *testing.T, f platform.Format, restOfSpec string, files ...string) *render.Package {
	t.Helper()
	p, faults := render.Render(tool(t, f, restOfSpec, files...))
	testenv.Check(t, faults.Err())
	return p
}

func expect[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}
