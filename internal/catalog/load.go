package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel"
	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

type loader struct {
	*Catalog
	settings     Settings
	policy       SkewPolicy
	versionFiles map[version.Minor]*VersionFile
	faults       yamlfile.Faults
}

// Load is LoadEdition for the edition that the overlay names, or else the newest.
func Load(overlayDir string) (*Catalog, yamlfile.Faults, error) { return LoadEdition(overlayDir, 0) }

// LoadEdition reads an edition of the built-in catalog and, unless overlayDir is empty, that folder over it.
// Mistakes in the files are faults; the catalog then holds the parts that could be read.
func LoadEdition(overlayDir string, edition Edition) (*Catalog, yamlfile.Faults, error) {
	return loadEdited(overlayDir, edition, nil)
}

func loadEdited(overlayDir string, edition Edition, edits []Edit) (*Catalog, yamlfile.Faults, error) {
	var overlay []layerFile
	var faults yamlfile.Faults
	if overlayDir != "" {
		if err := checkOverlayDir(overlayDir); err != nil {
			return nil, nil, err
		}
		overlay = withEdits(readLayer(os.DirFS(overlayDir), overlayDir, &faults), overlayDir, edits)
	}

	edition = cmp.Or(edition, namedEdition(overlay), NewestEdition)
	builtIn, err := edition.builtIn(&faults)
	if err != nil {
		return nil, nil, err
	}

	c, more := assemble(&Catalog{Edition: edition, OverlayDir: overlayDir, builtIn: builtIn, overlay: overlay})
	return c, append(faults, more...).Sorted(), nil
}

// assemble fills in a catalog that has only its layers so far.
func assemble(c *Catalog) (*Catalog, yamlfile.Faults) {
	c.Maintainer, c.Vendor = defaultMaintainer, defaultVendor
	c.Values, c.Specs, c.files = map[string]*Value{}, map[string]*Spec{}, map[string]File{}
	c.given = map[string]string{}

	c.holdBackSpecs()

	l := &loader{Catalog: c, versionFiles: map[version.Minor]*VersionFile{}}
	l.faults = yamlfile.Decode(builtInPrefix+"companions.yaml", kubeparcel.Companions, &l.settings)
	l.addAll(slices.Concat(c.builtIn, c.overlay))
	l.Skew, l.Revisions, l.OwnImages = l.policy.rules(), l.settings.Revisions, l.settings.Images
	l.SourcePolicy, l.UpdatePolicy, l.Defaults = l.settings.SourcePolicy, l.settings.UpdatePolicy, l.settings.Defaults
	l.VersionFiles = slices.SortedFunc(maps.Values(l.versionFiles), func(a, b *VersionFile) int { return a.Minor.Compare(b.Minor) })

	l.check()
	l.checkPublishing()
	l.checkDefaults()
	l.checkAdvisories()
	l.checkUpdatePolicy()
	return c, l.faults
}

// addAll decodes the files in order, so that a later one extends or replaces an earlier one. It also takes their digest.
func (l *loader) addAll(files []layerFile) {
	sum, seen := sha256.New(), map[string]bool{}
	for i, file := range files {
		if isOverlay := i >= len(l.builtIn); isOverlay && seen[file.key()] {
			l.Shadowed = append(l.Shadowed, file.path)
		}
		seen[file.key()] = true

		fmt.Fprintf(sum, "%q %x\n", file.key(), sha256.Sum256(file.digested()))
		l.add(file)
	}
	l.digest = hex.EncodeToString(sum.Sum(nil))
}

func (l *loader) add(file layerFile) {
	folder, _, _ := strings.Cut(file.path, "/")
	stem := path.Base(file.key())

	switch {
	case folder == "packages" || folder == "scripts":
		l.files[file.path] = file.File
	case folder == "specs":
		l.addSpec(stem, file)
	case folder == "versions" && stem == "skew":
		l.faults = append(l.faults, yamlfile.Decode(file.Name, file.Data, &l.policy)...)
	case folder == "versions":
		l.addVersionFile(stem, file)
	default:
		l.faults = append(l.faults, yamlfile.Decode(file.Name, file.Data, &l.settings)...)
	}
}

func (l *loader) addSpec(name string, file layerFile) {
	spec := l.Specs[name]
	if spec == nil {
		spec = &Spec{Name: Text{Value: name, Pos: yamlfile.Pos{File: file.Name, Line: 1}}}
	}

	l.faults = append(l.faults, yamlfile.Decode(file.Name, file.Data, spec)...)
	if spec.Name.Value != name {
		l.faults.Add(spec.Name.Pos, "the name %q differs from the file's; call the file specs/%s.yaml", spec.Name.Value, spec.Name.Value)
		spec.Name.Value = name
	}

	// A file that could not be parsed leaves Pos empty. Its spec is left out, or every field would be reported as missing.
	if spec.Pos.File != "" {
		l.Specs[name] = spec
	}
}

func (l *loader) addVersionFile(stem string, file layerFile) {
	minor, err := version.ParseMinor(stem)
	if err != nil {
		l.faults.Add(yamlfile.Pos{File: file.Name}, "a file in versions/ is named after its minor, such as 1.34.yaml, or is skew.yaml")
		return
	}

	versionFile := l.versionFiles[minor]
	if versionFile == nil {
		versionFile = &VersionFile{Minor: minor}
	}
	l.faults = append(l.faults, yamlfile.Decode(file.Name, file.Data, versionFile)...)
	if versionFile.Pos.File != "" {
		l.versionFiles[minor] = versionFile
	}
}
