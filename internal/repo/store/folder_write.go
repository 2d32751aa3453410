package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// Put implements Store.
func (f *Folder) Put(ctx context.Context, name string, blob Blob) error {
	staged, err := f.write(ctx, name, blob)
	if err == nil {
		err = os.Rename(staged, f.path(name))
	}
	if err != nil {
		return err
	}
	return syncDir(f.path(path.Dir(name)))
}

// Replace implements Store.
func (f *Folder) Replace(ctx context.Context, document Document, previous []byte) error {
	current, err := ReadIfThere(ctx, f, document.Path)
	if err != nil {
		return err
	}
	if !unchanged(current, previous) {
		return fmt.Errorf("%s: %w", f.path(document.Path), errChanged)
	}
	return f.Put(ctx, document.Path, Bytes(document.Data))
}

// PutTogether implements Store. A folder that holds only files changes in one step,
// where the file system can exchange two folders. Else the renames follow each other directly.
func (f *Folder) PutTogether(ctx context.Context, documents ...Document) (err error) {
	dir, staged := f.path(path.Dir(documents[0].Path)), make([]string, len(documents))
	for i, document := range documents {
		if staged[i], err = f.write(ctx, document.Path, Bytes(document.Data)); err != nil {
			return err
		}
	}
	if len(documents) > 1 && f.swapDir(dir, documents, staged) == nil {
		return syncDir(filepath.Dir(dir))
	}
	for i, document := range documents {
		if err := os.Rename(staged[i], f.path(document.Path)); err != nil {
			return err
		}
	}
	return syncDir(dir)
}

// swapDir builds a twin of dir from hard links, and exchanges the two.
func (f *Folder) swapDir(dir string, documents []Document, staged []string) error {
	sources, err := filesOf(dir)
	if err != nil {
		return err
	}
	for i, document := range documents {
		sources[path.Base(document.Path)] = staged[i]
	}
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return errors.ErrUnsupported
	}
	twin, err := os.MkdirTemp(f.stage.Path, "")
	if err != nil {
		return err
	}
	for name, source := range sources {
		err = errors.Join(err, os.Link(source, filepath.Join(twin, name)))
	}
	if err := errors.Join(err, os.Chmod(twin, info.Mode()), syncDir(twin)); err != nil {
		return err
	}
	return exchange(twin, dir)
}

// filesOf maps names to paths, and fails unless the folder holds only plain files.
func filesOf(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	files := map[string]string{}
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			return nil, errors.ErrUnsupported
		}
		files[entry.Name()] = filepath.Join(dir, entry.Name())
	}
	return files, err
}

// write gets a file ready to be renamed. It is synced, so that after a power cut
// no index names a file that never reached the disk.
func (f *Folder) write(ctx context.Context, name string, blob Blob) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	staged, err := f.stage.Write(func(file *os.File) error {
		err := blob.Read(func(body io.Reader) error {
			_, err := io.Copy(file, body)
			return err
		})
		if err != nil {
			return err
		}
		return file.Sync()
	})
	if err == nil {
		err = makeDir(f.path(path.Dir(name)))
	}
	if errors.Is(err, syscall.ENOSPC) {
		return "", fmt.Errorf("cannot write %s: %w; free some space and run the command again", f.path(name), syscall.ENOSPC)
	} else if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", f.path(name), err)
	}
	return staged, nil
}

func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = folder.Sync() // some file systems cannot sync a folder
	return folder.Close()
}
