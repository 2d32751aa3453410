// Package catalog loads and checks the versions, specs, files and scripts that
// packages are made from: the built-in ones, and a vendor's overlay.
package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/model/advisory"
	"github.com/kubeparcel/kubeparcel/internal/model/image"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/sys/spelling"
)

// Catalog is the built-in catalog with the overlay laid over it, all in memory.
type Catalog struct {
	Edition      Edition
	Maintainer   string
	Vendor       string
	Revisions    []Revision
	OwnImages    []image.Name // of the settings
	Advisories   []advisory.Advisory
	Values       map[string]*Value
	VersionFiles []*VersionFile // oldest first
	Skew         skew.Policy
	Specs        map[string]*Spec
	Shadowed     []string // built-in files that the overlay replaces or extends
	OwnNames     []OwnName
	// Copies are the specs that keep an earlier edition's files.
	Copies     []Copy
	OverlayDir string // empty without an overlay

	SourcePolicy
	UpdatePolicy
	Defaults Defaults
	Publishing

	// SettingsEdition is the edition that kubeparcel.yaml names, if any. A flag may have chosen another.
	SettingsEdition Edition

	builtIn, overlay []layerFile
	given            map[string]string // what Set was called with
	files            map[string]File
	folders          map[string]bool   // that hold files
	displaced        map[string]*Value // built-in values whose names the overlay has for its own
	hidden           []string          // see HiddenIn
	digest           string
}

// File is a file under packages/ or scripts/.
type File struct {
	Name   string // as faults show it
	Data   []byte
	IsText bool // if so, Data is UTF-8 with LF line ends; if not, it is the file byte for byte
}

// File returns a file by its path in the catalog, such as packages/kubelet/kubelet.service.
// An overlay may also name a file that only an earlier edition has.
func (c *Catalog) File(path string) (File, error) {
	if file, ok := c.files[path]; ok {
		return file, nil
	}
	for _, other := range c.earlier() {
		if file, ok := other.files[path]; ok {
			return file, nil
		}
	}

	if nearest, ok := spelling.Nearest(path, slices.Collect(maps.Keys(c.files))); ok {
		return File{}, fmt.Errorf("the catalog has no file %s; did you mean %s?", path, nearest)
	}
	return File{}, fmt.Errorf("the catalog has no file %s", path)
}

// Spec returns a package's spec.
func (c *Catalog) Spec(name string) (*Spec, error) {
	spec, ok := c.Specs[name]
	if !ok {
		return nil, fmt.Errorf("the catalog has no package %q; %s", name, spelling.Hint(name, c.SpecNames()))
	}
	return spec, nil
}

// SpecNames returns the name of every package, sorted.
func (c *Catalog) SpecNames() []string { return slices.Sorted(maps.Keys(c.Specs)) }

// Digest is a SHA-256 over the catalog's files and the settings in force.
// It ignores where the overlay lies and how its text was encoded.
func (c *Catalog) Digest() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s %q %q\n", c.digest, c.Maintainer, c.Vendor)
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		fmt.Fprintf(sum, "%s=%q\n", name, c.Values[name].Current)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
