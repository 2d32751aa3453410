package update

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

// Edit is the new contents of a version file.
type Edit struct {
	Path string
	data []byte
}

// Edits returns what puts the survey's findings into the overlay. Every other byte of a file stays.
func (s Survey) Edits(c *catalog.Catalog) ([]Edit, error) {
	var edits []Edit
	for _, patch := range s.Minors {
		changes := s.changesTo(patch)
		if len(changes) == 0 {
			continue
		}

		path, inOverlay := patch.versionFile.OverlayFile()
		if !inOverlay || patch.Outcome == Added {
			path = filepath.Join(c.OverlayDir, "versions", patch.Minor.String()+".yaml")
		}

		data, err := edited(path, patch, changes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		edits = append(edits, Edit{path, data})
	}
	return edits, nil
}

// changesTo returns a minor's changes, in the order that new keys should have in its file.
func (s Survey) changesTo(patch Patch) []change {
	var changes []change
	if !patch.after().Equal(patch.Catalog) {
		changes = append(changes, change{key: "patch", value: patch.Marker.Upstream()})
	}

	for _, companion := range s.Companions {
		if companion.Minor == patch.Minor && !companion.Version.IsZero() {
			changes = append(changes, change{key: companion.Name, value: companion.Version.Upstream(), section: "companions"})
		}
	}

	if patch.Pause != "" {
		changes = append(changes, change{key: "pause", value: string(patch.Pause)})
	}
	if len(patch.Images) > 0 {
		changes = append(changes, patch.imagesChange())
	}
	if patch.Outcome == Added && patch.versionFile.CRISocket != "" {
		changes = append(changes, change{key: "criSocket", value: string(patch.versionFile.CRISocket)})
	}
	return changes
}

// edited returns a version file with its changes, or a new file if there is none.
func edited(path string, patch Patch, changes []change) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(newFile(patch))
	} else if err != nil {
		return nil, err
	}

	// Each new key goes to the top.
	for _, change := range slices.Backward(changes) {
		if data, err = change.applyTo(data); err != nil {
			return nil, fmt.Errorf("%w; set `%s: %s` there by hand", err, change.key, change.value)
		}
	}
	return data, nil
}

func newFile(patch Patch) string {
	if patch.Outcome != Added {
		return "schema: 1\n"
	}
	return "# Added by `kubeparcel versions update`. What upstream does not state is carried over from the minor before.\n" +
		"# Not known: " + unknownOfNewMinor + ".\nschema: 1\n"
}

// Write replaces the file in one step. It follows a symbolic link, and keeps the file's mode.
func (e Edit) Write() error {
	path := e.Path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return textfile.WriteWhole(path, e.data, 0o644)
}
