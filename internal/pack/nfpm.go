package pack

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/goreleaser/nfpm/v2"
	"github.com/goreleaser/nfpm/v2/deb"
	"github.com/goreleaser/nfpm/v2/files"
	"github.com/goreleaser/nfpm/v2/rpm"

	"github.com/kubeparcel/kubeparcel/internal/digest"
	"github.com/kubeparcel/kubeparcel/internal/platform"
	"github.com/kubeparcel/kubeparcel/internal/render"
	"github.com/kubeparcel/kubeparcel/internal/source"
)

// job is all that nfpm needs for one package.
type job struct {
	*render.Package
	compression render.Compression
	tree        []render.TreeFile
	binaries    []source.Binary
}

// key names everything that decides the package's bytes.
func (j job) key() string {
	sum := digest.NewWriter()
	fmt.Fprintln(sum, toolchain(), j.Target.Format)
	for _, file := range j.tree {
		fmt.Fprintf(sum, "%q %s\n", file.Path, digest.Bytes(file.Data).SHA256)
	}
	for _, binary := range j.binaries {
		fmt.Fprintf(sum, "%q %t %s\n", binary.Name, binary.Wildcard, binary.SHA256)
	}
	return sum.Sum().SHA256
}

// toolchain names the Go release and the modules in this program, since a new compressor changes bytes.
var toolchain = sync.OnceValue(func() string {
	var names strings.Builder
	if build, ok := debug.ReadBuildInfo(); ok {
		names.WriteString(build.GoVersion)
		for _, module := range build.Deps {
			fmt.Fprintf(&names, " %s@%s", module.Path, module.Version)
		}
	}
	return names.String()
})

// write has nfpm write the package. nfpm reads only from disk, so the tree goes into a folder in workDir.
func (j job) write(ctx context.Context, workDir string, to io.Writer) error {
	dir, err := os.MkdirTemp(workDir, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := writeTree(dir, j.tree); err != nil {
		return err
	}
	info := j.Config(dir, j.compression)
	info.Contents = j.withBinaries(info.Contents)
	var packager nfpm.Packager = deb.Default
	if j.Target.Format == platform.RPM {
		packager = rpm.DefaultRPM
	}
	// The buffer also keeps a write error that nfpm would lose on a DEB's last byte.
	buffered := bufio.NewWriterSize(to, 256<<10)
	if err := ctx.Err(); err != nil {
		return err
	}
	err = cmp.Or(packager.Package(nfpm.WithDefaults(info), buffered), buffered.Flush())
	for _, binary := range j.binaries {
		err = cmp.Or(binary.CheckUnchanged(), err)
	}
	return err
}

// withBinaries points the config's bin/ entries at the verified files.
func (j job) withBinaries(contents files.Contents) files.Contents {
	var resolved files.Contents
	for i, content := range contents {
		file := j.Files[i]
		if file.Kind != render.Binary {
			resolved = append(resolved, content)
			continue
		}
		for _, binary := range j.binaries {
			entry := &files.Content{Source: binary.Path, Destination: file.Path, FileInfo: &files.ContentFileInfo{Mode: file.Mode}}
			if binary.Wildcard && file.From == render.AllBinaries {
				entry.Destination = path.Join(file.Path, binary.Name)
			} else if binary.Wildcard || binary.Name != file.From {
				continue
			}
			resolved = append(resolved, entry)
		}
	}
	return resolved
}

func (j job) inputSize() (total int64) {
	for _, binary := range j.binaries {
		total += binary.Size
	}
	return total
}

// writeTree writes a package's config, files and scripts below dir. It asks for each folder only once.
func writeTree(dir string, tree []render.TreeFile) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	made := map[string]bool{}
	for _, file := range tree {
		for i, c := range file.Path {
			if folder := file.Path[:i]; c == '/' && !made[folder] {
				made[folder] = true
				if err := os.Mkdir(filepath.Join(dir, folder), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
					return err
				}
			}
		}
		if err := os.WriteFile(filepath.Join(dir, file.Path), file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
