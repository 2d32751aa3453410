package overlay_test

import (
	"fmt"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/catalog/overlay"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestInitStartsAValidOverlayAndOverwritesNothing(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), "README.md", "mine")
	origin := func() (string, error) { return "Acme: #1", nil }

	_, err := overlay.Init(dir, "", origin)
	testenv.Check(t, err)

	c, err := catalog.Choice{OverlayDir: dir}.Load()
	testenv.Check(t, err)
	if c.Origin.Value != "Acme: #1" {
		t.Errorf("the origin became %q", c.Origin.Value)
	}
	if got := testenv.ReadFile(t, dir, "README.md"); got != "mine" {
		t.Errorf("the README became %q", got)
	}

	_, err = overlay.Init(dir, "", origin)
	testenv.Contains(t, fmt.Sprint(err), "is already an overlay")
}
