package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel"
	"github.com/kubeparcel/kubeparcel/internal/version"
	"github.com/kubeparcel/kubeparcel/internal/yamlfile"
)

type loader struct {
	*Catalog
	settings Settings
	policy   SkewPolicy
	releases map[version.Minor]*Release
	faults   yamlfile.Faults
}

// Load reads the built-in catalog and, unless overlayDir is empty, that folder over it.
// Mistakes in the files are faults; the catalog then holds the parts that could be read.
func Load(overlayDir string) (*Catalog, yamlfile.Faults, error) {
	l := &loader{
		Catalog: &Catalog{
			Maintainer: defaultMaintainer, Vendor: defaultVendor, OverlayDir: overlayDir,
			Values: map[string]*Value{}, Specs: map[string]*Spec{}, files: map[string]File{},
		},
		releases: map[version.Minor]*Release{},
	}
	files := readLayer(kubeparcel.Catalog, "", &l.faults)
	if overlayDir != "" {
		if err := checkOverlayDir(overlayDir); err != nil {
			return nil, nil, err
		}
		files = append(files, readLayer(os.DirFS(overlayDir), overlayDir, &l.faults)...)
	}
	l.addAll(files)
	l.Skew, l.Revisions, l.Sources = l.policy.Rules, l.settings.Revisions, l.settings.Sources
	l.Releases = slices.SortedFunc(maps.Values(l.releases), func(a, b *Release) int { return a.Minor.Compare(b.Minor) })
	l.check()
	return l.Catalog, l.faults.Sorted(), nil
}

func (l *loader) addAll(files []layerFile) {
	sum, seen := sha256.New(), map[string]bool{}
	for _, file := range files {
		if seen[file.identity()] {
			l.Shadowed = append(l.Shadowed, file.path)
		}
		seen[file.identity()] = true
		fmt.Fprintf(sum, "%q %x\n", file.identity(), sha256.Sum256(file.Data))
		l.add(file)
	}
	l.digest = hex.EncodeToString(sum.Sum(nil))
}

func (l *loader) add(file layerFile) {
	folder, _, _ := strings.Cut(file.path, "/")
	stem := path.Base(file.identity())
	switch {
	case folder == "packages" || folder == "scripts":
		l.files[file.path] = file.File
	case folder == "specs":
		l.addSpec(stem, file)
	case folder == "versions" && stem == "skew":
		l.faults = append(l.faults, yamlfile.Decode(file.Name, file.Data, &l.policy)...)
	case folder == "versions":
		l.addRelease(stem, file)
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
	if spec.Pos.File != "" { // else the YAML could not be parsed, and every field would count as missing
		l.Specs[name] = spec
	}
}

func (l *loader) addRelease(stem string, file layerFile) {
	minor, err := version.ParseMinor(stem)
	if err != nil {
		l.faults.Add(yamlfile.Pos{File: file.Name}, "a file in versions/ is named after its minor, such as 1.34.yaml, or is skew.yaml")
		return
	}
	release := l.releases[minor]
	if release == nil {
		release = &Release{Minor: minor}
	}
	l.faults = append(l.faults, yamlfile.Decode(file.Name, file.Data, release)...)
	if release.Pos.File != "" {
		l.releases[minor] = release
	}
}
