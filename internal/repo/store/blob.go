package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kubeparcel/kubeparcel/internal/digest"
)

// ErrDamaged means that a file does not have the digest that is recorded for it.
var ErrDamaged = errors.New("damaged")

// Blob is what to write. A store refuses it unless its bytes have the sum.
type Blob struct {
	digest.Sum
	head   []byte
	file   string // follows head, from offset on
	offset int64
}

// Bytes returns a blob of data in memory.
func Bytes(data []byte) Blob { return Blob{Sum: digest.Bytes(data), head: data} }

// File returns a blob of a file on disk.
func File(path string, sum digest.Sum) Blob { return Blob{Sum: sum, file: path} }

// WithHead returns a file's blob with its first bytes replaced. It makes no copy of the file.
func (b Blob) WithHead(replaced int64, head []byte) (Blob, error) {
	err := b.read(func(body io.Reader) error {
		whole := digest.NewWriter()
		if _, err := io.CopyN(whole, body, replaced); err != nil {
			return err
		}
		sum, err := digest.Reader(io.MultiReader(bytes.NewReader(head), io.TeeReader(body, whole)))
		if err == nil && whole.Sum() != b.Sum {
			return b.ErrChanged()
		}
		b.Sum = sum
		return err
	})
	b.head, b.offset = head, replaced
	return b, err
}

func (b Blob) read(receive func(io.Reader) error) error {
	if b.file == "" {
		return receive(bytes.NewReader(b.head))
	}
	file, err := os.Open(b.file)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(b.offset, io.SeekStart); err != nil {
		return err
	}
	return receive(io.MultiReader(bytes.NewReader(b.head), file))
}

// ErrChanged returns the error for a file that no longer has the blob's sum.
func (b Blob) ErrChanged() error {
	return fmt.Errorf("%s changed while it was being published; run the command again", b.file)
}

// Check reads a stored file, and fails unless it has the sum. If there is a receive, it sees the bytes.
func Check(ctx context.Context, from Reader, path string, want digest.Sum, receive func(io.Reader) error) error {
	var found digest.Sum
	err := from.Get(ctx, path, func(body io.Reader) error {
		seen := digest.NewWriter()
		body = io.TeeReader(io.LimitReader(body, want.Size+1), seen)
		var failed error
		if receive != nil {
			failed = receive(body)
		}
		_, err := io.Copy(io.Discard, body)
		if found = seen.Sum(); err == nil && found == want { // else the damage is the better explanation
			return failed
		}
		return err
	})
	if err == nil && found != want {
		return fmt.Errorf("%s/%s is %w: it has SHA-256 %s, and the index says %s", from, path, ErrDamaged, found.SHA256, want.SHA256)
	}
	return err
}

// Fetch returns a stored file that has the sum as a blob on this machine. It uses the folder dir if it must download.
func Fetch(ctx context.Context, from Reader, path string, want digest.Sum, dir string) (Blob, error) {
	if folder, ok := from.(*Folder); ok {
		return File(folder.path(path), want), Check(ctx, from, path, want, nil)
	}
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return Blob{}, err
	}
	err = Check(ctx, from, path, want, func(body io.Reader) error {
		_, err := io.Copy(io.NewOffsetWriter(file, 0), body)
		return err
	})
	return File(file.Name(), want), errors.Join(err, file.Close())
}

// Path returns the file on disk that the blob reads, if any.
func (b Blob) Path() string { return b.file }
