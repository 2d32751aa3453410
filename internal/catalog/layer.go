package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

// builtInPrefix starts the name under which faults show a built-in file.
const builtInPrefix = "built-in:"

// Limits on a layer, which is the built-in catalog or the overlay. The depth also ends a loop of symbolic links.
const (
	maxFileSize = 16 << 20
	maxDepth    = 16
)

var (
	topLevel = []string{"kubeparcel.yaml", "kubeparcel.yml", "versions", "specs", "packages", "scripts"}
	// What editors, patch and file managers leave beside a file.
	litter = regexp.MustCompile(`^[.#]|[~#]$|\.(bak|orig|rej|swp|tmp)$|^Thumbs\.db$`)

	editionLine = regexp.MustCompile(`(?m)^edition:.*\n?`)
)

// TopLevel returns the names in an overlay's folder that the catalog is read from.
func TopLevel() []string { return slices.Clone(topLevel) }

// layerFile is a file of the built-in catalog or of the overlay.
type layerFile struct {
	File
	path string
}

// isData reports whether a catalog path holds YAML to decode. The files under packages/ and scripts/ are shipped instead.
func isData(name string) bool {
	return !strings.HasPrefix(name, "packages/") && !strings.HasPrefix(name, "scripts/")
}

// key names the file whatever its spelling. It is the same for kubelet.yaml and kubelet.yml, and for 1.34.yaml and v1.34.yaml.
func (f layerFile) key() string {
	if !isData(f.path) {
		return f.path
	}

	stem := strings.TrimSuffix(f.path, path.Ext(f.path))
	if minor, err := version.ParseMinor(strings.TrimPrefix(stem, "versions/")); err == nil {
		return "versions/" + minor.String()
	}
	return stem
}

func (f layerFile) isSettings() bool { return f.key() == "kubeparcel" }

// digested returns the part of a file that counts in the catalog's digest. The `edition:` line of the settings is
// left out, since the edition's own files already count. So adding that line to an overlay does not invalidate its lock.
func (f layerFile) digested() []byte {
	if f.isSettings() {
		return withoutPublishing(editionLine.ReplaceAll(f.Data, nil))
	}
	return f.Data
}

// checkOverlayDir refuses a folder that holds files but no part of a catalog, since --catalog then names the wrong folder.
func checkOverlayDir(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("cannot read the overlay: %w; `kubeparcel init DIR` starts one", err)
	}

	visible := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return litter.MatchString(e.Name()) })
	if len(visible) > 0 && !slices.ContainsFunc(visible, func(e fs.DirEntry) bool { return slices.Contains(topLevel, e.Name()) }) {
		return fmt.Errorf("%s is not an overlay: it has no kubeparcel.yaml, versions, specs, packages or scripts", dir)
	}
	return nil
}

type layerReader struct {
	fsys   fs.FS
	dir    string
	files  []layerFile
	faults *yamlfile.Faults
}

// readLayer reads a catalog's files. dir is empty for the built-in one.
func readLayer(fsys fs.FS, dir string, faults *yamlfile.Faults) []layerFile {
	r := layerReader{fsys: fsys, dir: dir, faults: faults}
	for _, name := range topLevel {
		if _, err := fs.Lstat(fsys, name); !errors.Is(err, fs.ErrNotExist) {
			r.visit(name)
		}
	}
	return r.files
}

func (r *layerReader) shown(name string) string {
	if r.dir == "" {
		return builtInPrefix + name
	}
	return filepath.Join(r.dir, name)
}

func (r *layerReader) visit(name string) {
	info, err := fs.Stat(r.fsys, name)
	switch {
	case err != nil: // reported below
	case strings.Count(name, "/") > maxDepth:
		err = fmt.Errorf("nested deeper than the limit of %d folders", maxDepth)
	case info.IsDir():
		err = r.visitDir(name)
	case !info.Mode().IsRegular():
		err = errors.New("not a regular file")
	case info.Size() > maxFileSize:
		err = errors.New("larger than the limit of 16 MiB for a file of an overlay; ship a large program as a binary")
	default:
		err = r.read(name)
	}
	if err != nil {
		r.faults.Add(yamlfile.Pos{File: r.shown(name)}, "%v", err)
	}
}

func (r *layerReader) visitDir(name string) error {
	entries, err := fs.ReadDir(r.fsys, name)
	for _, entry := range entries {
		if !litter.MatchString(entry.Name()) {
			r.visit(path.Join(name, entry.Name()))
		}
	}
	return err
}

func (r *layerReader) read(name string) error {
	if isData(name) {
		switch ext := path.Ext(name); {
		case ext == ".md":
			return nil
		case ext != ".yaml" && ext != ".yml":
			return errors.New("not read, since its name does not end in .yaml or .yml; rename or move it")
		case strings.Count(name, "/") > 1:
			return errors.New("not read, since it lies in a subfolder; move it up, or out of the overlay")
		}
	}

	data, err := fs.ReadFile(r.fsys, name)
	if err != nil {
		return err
	}
	file := layerFile{File{Name: r.shown(name), Data: data}, name}
	if text := textfile.Decode(data); textfile.IsText(text) { // a binary file ships byte for byte
		file.Data, file.IsText = text, true
	}

	if i := slices.IndexFunc(r.files, func(f layerFile) bool { return f.key() == file.key() }); i >= 0 {
		return fmt.Errorf("%s is there too; keep one of them", r.files[i].Name)
	}
	r.files = append(r.files, file)
	return nil
}
