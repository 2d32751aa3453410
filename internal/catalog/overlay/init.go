// Package overlay writes to a team's overlay.
package overlay

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/kubeparcel/kubeparcel"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

//go:embed template
var template embed.FS

// InitReport is the result of `kubeparcel init`.
type InitReport struct {
	Files []string // those that were written
	Notes []string
}

// seed is a file that Init writes, unless its path is taken.
type seed struct {
	path string
	data []byte
	// ifOther is the note for a path that holds other contents. Without one, that is expected.
	ifOther string
}

// Init starts an overlay in dir, with a release pipeline unless service is empty. A pipeline can also be
// added to an existing overlay. No file is overwritten, and a run that fails can be repeated.
// origin is asked only for a new overlay, and may answer with nothing.
func Init(dir string, service Service, origin func() (string, error)) (InitReport, error) {
	isNew, err := checkFolder(dir, service)
	if err != nil {
		return InitReport{}, err
	}

	seeds := service.seeds()
	if isNew {
		settings, err := settingsSeed(origin)
		if err != nil {
			return InitReport{}, err
		}

		for _, folder := range []string{"versions", "specs", "packages", "scripts"} {
			if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
				return InitReport{}, err
			}
		}
		seeds = append(seeds, overlaySeeds(settings)...)
	}

	report := InitReport{Files: []string{}}
	for _, s := range seeds {
		if err := report.plant(dir, s); err != nil {
			return InitReport{}, fmt.Errorf("%w; the same command finishes the work", err)
		}
	}
	return report, nil
}

// checkFolder reports whether dir has no settings yet. If it has, only a pipeline can be added.
func checkFolder(dir string, service Service) (isNew bool, err error) {
	for _, name := range catalog.SettingsNames {
		if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
			continue
		}
		if service == "" {
			return false, fmt.Errorf("%s is already an overlay, since it has %s; edit it, or choose another folder", dir, name)
		}
		return false, nil
	}
	return true, nil
}

// overlaySeeds ends with the settings. They mark the folder as started, so everything else must be there by then.
func overlaySeeds(settings seed) []seed {
	var seeds []seed
	schemas, _ := fs.Glob(kubeparcel.Schemas, "docs/schemas/*")
	for _, name := range schemas {
		seeds = append(seeds, seed{path: "schemas/" + path.Base(name), data: embedded(kubeparcel.Schemas, name)})
	}

	return append(seeds, seed{path: "README.md", data: embedded(template, "template/README.md")}, settings)
}

func settingsSeed(ask func() (string, error)) (seed, error) {
	settings := seed{path: "kubeparcel.yaml", data: embedded(template, "template/kubeparcel.yaml")}
	origin, err := ask()
	if err != nil || origin == "" {
		return settings, err
	}

	line, err := yaml.Marshal(struct{ Origin string }{origin})
	settings.data = bytes.Replace(settings.data, []byte("# origin: Example\n"), line, 1)
	return settings, err
}

// embedded returns a file that is part of this program.
func embedded(from embed.FS, name string) []byte {
	data, err := from.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return data
}

func (r *InitReport) plant(dir string, s seed) error {
	to := filepath.Join(dir, s.path)
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		if there, _ := os.ReadFile(to); s.ifOther != "" && !bytes.Equal(there, s.data) {
			r.Notes = append(r.Notes, to+" is kept as it is; "+s.ifOther)
		}
		return err
	}

	mode := fs.FileMode(0o644)
	if path.Ext(s.path) == ".sh" {
		mode = 0o755
	}

	r.Files = append(r.Files, to)
	return textfile.WriteWhole(to, s.data, mode)
}
