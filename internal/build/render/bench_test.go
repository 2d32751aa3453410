package render_test

import (
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// BenchmarkWholeCatalog renders what `kubeparcel lint` does: every package for every minor, architecture and format.
func BenchmarkWholeCatalog(b *testing.B) {
	c, _, err := catalog.Load("")
	testenv.Check(b, err)

	request := plan.Request{Packages: c.SpecNames(), Arches: platform.Arches(), Formats: platform.Formats()}
	for _, versionFile := range c.VersionFiles {
		request.Versions = append(request.Versions, versionFile.Patch)
	}
	planned, err := plan.Make(c, request)
	testenv.Check(b, err)

	for b.Loop() {
		_, faults := render.Each(c, planned.Targets)
		testenv.Check(b, faults.Err())
	}
	b.ReportMetric(float64(len(planned.Targets)), "targets")
}
