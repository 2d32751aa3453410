package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kubeparcel/kubeparcel/internal/render"
)

// Export writes a package's nfpm config, files and scripts to dir/TARGET, and returns the config's path.
// It replaces what an earlier export wrote there, and leaves the binaries in bin/ alone.
func Export(dir string, p *render.Package, compression render.Compression) (string, error) {
	tree, err := p.Tree(compression)
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, p.Target.String())
	config := filepath.Join(dir, tree[0].Path)
	if _, err := os.Stat(config); !errors.Is(err, fs.ErrNotExist) {
		for _, stale := range []string{"files", "scripts"} {
			if err := os.RemoveAll(filepath.Join(dir, stale)); err != nil {
				return "", err
			}
		}
	}
	if err := writeTree(dir, tree); err != nil {
		return "", fmt.Errorf("%s: %w", p.Target, err)
	}
	return config, nil
}
