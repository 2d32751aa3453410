package catalog

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
)

// OwnName is a package, value or file that an overlay defines for itself, and that a later edition added too.
// The overlay keeps its own, and the two are never merged.
type OwnName struct {
	Kind string // package, value or file
	Name string
	File string // of the overlay, as faults show it
}

// IsBuiltIn reports whether a file, named as faults show it, belongs to the built-in catalog.
func IsBuiltIn(file string) bool { return strings.HasPrefix(file, builtInPrefix) }

// FileFor is File as an entry sees it. A built-in entry never gets a file that the overlay has for its own entries.
func (c *Catalog) FileFor(entry yamlfile.Pos, path string) (File, error) {
	if IsBuiltIn(entry.File) && c.isOwn("file", path) {
		file, _ := c.BuiltInFile(path)
		return file, nil
	}
	if file, isCopied := c.copiedFile(entry.File, path); isCopied {
		return file, nil
	}
	return c.File(path)
}

// BuiltInValues returns the values as the built-in files see them, or nil if that is as the overlay does.
func (c *Catalog) BuiltInValues() map[string]*Value {
	if len(c.displaced) == 0 {
		return nil
	}

	values := maps.Clone(c.Values)
	maps.Copy(values, c.displaced)
	return values
}

func (c *Catalog) isOwn(kind, name string) bool {
	return slices.ContainsFunc(c.OwnNames, func(own OwnName) bool { return own.Kind == kind && own.Name == name })
}

// isAddition reports whether the overlay may have been written for an edition that lacked something.
func (c *Catalog) isAddition(has func(earlier *Catalog) bool) bool {
	return slices.ContainsFunc(c.earlier(), func(earlier *Catalog) bool { return !has(earlier) })
}

// keepOwnNames separates what loading has merged by accident: an overlay's own package, value or file,
// and a built-in one of the same name that came with a later edition.
func (l *loader) keepOwnNames() {
	for _, file := range l.overlay {
		if name, isSpec := strings.CutPrefix(file.key(), "specs/"); isSpec {
			l.keepOwnSpec(name, file)
		}
	}
	l.keepOwnValues()
	l.keepOwnFiles()
	l.findCopies()
}

// keepOwnSpec treats a spec with every required key as the overlay's own package. One that extends a built-in spec gives only what it changes.
func (l *loader) keepOwnSpec(name string, file layerFile) {
	builtIn, own := specIn(l.builtIn, name), specIn(l.overlay, name)
	isWhole := own.Version.Value != "" && own.Summary.Value != "" && own.License.Value != "" && !own.Date.IsZero()
	if builtIn.Pos.File == "" || !isWhole || !l.isAddition(func(earlier *Catalog) bool { return earlier.Specs[name] != nil }) {
		return
	}

	// Other built-in specs may read the values that the displaced one declares.
	own.Name, own.Values = l.Specs[name].Name, append(builtIn.Values, own.Values...)
	l.Specs[name] = own
	l.OwnNames = append(l.OwnNames, OwnName{"package", name, file.Name})

	if companion, ok := builtIn.Companion(); ok {
		l.dropBuiltInCompanion(companion)
	}
}

// dropBuiltInCompanion leaves only the versions that the overlay itself gives for a companion.
func (l *loader) dropBuiltInCompanion(name string) {
	for _, versionFile := range l.VersionFiles {
		var own VersionFile
		decodeAll(l.overlay, "versions/"+versionFile.Minor.String(), &own)
		if _, isGiven := own.Companions[name]; !isGiven {
			delete(versionFile.Companions, name)
		}
	}
}

func (l *loader) keepOwnValues() {
	declaredIn := map[string]string{}
	for _, spec := range l.Specs {
		for _, value := range spec.Values {
			if !IsBuiltIn(value.Pos.File) {
				declaredIn[value.Name] = value.Pos.File
			}
		}
	}

	l.displaced = map[string]*Value{}
	for _, name := range l.SpecNames() {
		l.Specs[name].Values = slices.DeleteFunc(l.Specs[name].Values, func(value Value) bool {
			file, isDeclared := declaredIn[value.Name]
			if !isDeclared || !IsBuiltIn(value.Pos.File) || !l.isAddition(func(earlier *Catalog) bool { return earlier.Values[value.Name] != nil }) {
				return false
			}

			value.Current = value.Default
			l.displaced[value.Name] = &value
			l.OwnNames = append(l.OwnNames, OwnName{"value", value.Name, file})
			return true
		})
	}
}

// keepOwnFiles treats a file as the overlay's own if one of the overlay's entries names it. Any other file replaces the built-in one.
func (l *loader) keepOwnFiles() {
	named := map[string]bool{}
	for _, spec := range l.Specs {
		for _, content := range spec.Contents {
			name := path.Join("packages", content.Src.Value)
			named[name] = named[name] || !IsBuiltIn(content.Pos.File)
		}
		for _, script := range spec.Scripts {
			name := path.Join("scripts", script.Src.Value)
			named[name] = named[name] || !IsBuiltIn(script.Pos.File)
		}
	}

	for _, file := range l.overlay {
		hasFile := func(c *Catalog) bool { _, found := c.BuiltInFile(file.path); return found }
		if named[file.path] && hasFile(l.Catalog) && l.isAddition(hasFile) {
			l.OwnNames = append(l.OwnNames, OwnName{"file", file.path, file.Name})
		}
	}
}

// specIn reads a package's spec from one layer alone.
func specIn(layer []layerFile, name string) *Spec {
	spec := &Spec{}
	decodeAll(layer, "specs/"+name, spec)
	return spec
}

// decodeAll reads a layer's files of one key again. Their faults were reported the first time.
func decodeAll[T any](layer []layerFile, key string, into *T) {
	for _, file := range layer {
		if file.key() == key {
			_ = yamlfile.Decode(file.Name, file.Data, into)
		}
	}
}
