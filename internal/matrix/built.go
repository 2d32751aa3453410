package matrix

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/manifest"
	"github.com/kubeparcel/kubeparcel/internal/plan"
)

// Built holds the lines that each package file serves, by the file's name.
type Built map[string][]plan.Line

// FindBuilt lists the packages that lie with their manifests in or below the paths.
// What cannot be read counts as not built, so that the error can name its cell.
func FindBuilt(paths []string) Built {
	built := Built{}
	for _, root := range paths {
		if info, err := os.Stat(root); err == nil && !info.IsDir() {
			built.add(root, manifest.FileNames(filepath.Dir(root)))
			continue
		}
		_ = fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return nil
			} else if dir != "." && strings.HasPrefix(entry.Name(), ".") { // publishing skips these too
				return fs.SkipDir
			}
			names := manifest.FileNames(filepath.Join(root, dir))
			for _, name := range names {
				built.add(filepath.Join(root, dir, name), names)
			}
			return nil
		})
	}
	return built
}

func (b Built) add(path string, neighbours []string) {
	if m, err := manifest.Read(path); err == nil {
		m.AddMarked(neighbours)
		b[m.File] = append(b[m.File], m.Serves...)
	}
}

// Has reports whether the file was built for the line.
func (b Built) Has(file string, line plan.Line) bool { return slices.Contains(b[file], line) }
