package state

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/format"
	"github.com/kubeparcel/kubeparcel/internal/format/pkgrepo"
	"github.com/kubeparcel/kubeparcel/internal/repo/sign"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// SumsName is the file that lists the digests of a minor's packages and their attachments.
const SumsName = "SHA256SUMS"

// rootNamed says how a file is signed. For a file that is not, it returns the zero Root.
func rootNamed(file string) pkgrepo.Root {
	name := path.Base(file)
	if name == SumsName || name == JSONPath {
		return pkgrepo.Root{Path: name, Detached: name + ".asc"}
	}

	for _, f := range format.All() {
		for _, root := range f.Roots() {
			if path.Base(root.Path) == name {
				return root
			}
		}
	}
	return pkgrepo.Root{}
}

// signaturePaths returns where a file's detached and inline signatures are, if it has any.
func signaturePaths(file string) (detached, inline string) {
	root := rootNamed(file)
	if root.Detached != "" {
		detached = path.Join(path.Dir(file), root.Detached)
	}
	if root.Inline != "" {
		inline = path.Join(path.Dir(file), root.Inline)
	}
	return detached, inline
}

// signerCount returns how many of the repository's keys sign a file.
func signerCount(file string, all int) int {
	if rootNamed(file).FirstKeyOnly {
		return 1
	}
	return all
}

// Sign returns the signature files of a root: a file at which a client's chain of trust starts.
// Any other file has none.
func Sign(ctx context.Context, keys sign.Keys, root store.Document) ([]store.Document, error) {
	detached, inline := signaturePaths(root.Path)
	if detached == "" {
		return nil, nil
	}
	signature, err := keys[:signerCount(root.Path, len(keys))].Sign(ctx, root.Data)
	if err != nil {
		return nil, err
	}
	signatures := []store.Document{{Path: detached, Data: signature}}
	if inline == "" {
		return signatures, nil
	}

	message, err := keys.ClearSign(ctx, root.Data)
	if err != nil {
		return nil, err
	}
	return append(signatures, store.Document{Path: inline, Data: message}), nil
}

// ReadSignatures returns the stored files that Sign made for a root, once it has checked them.
func (x *Index) ReadSignatures(ctx context.Context, from store.Reader, root store.Document) ([]store.Document, error) {
	_, inline := signaturePaths(root.Path)
	var signatures []store.Document
	for _, name := range SignaturePaths(root.Path) {
		data, err := store.Read(ctx, from, name)
		if err != nil {
			return nil, err
		}

		signed := sign.Detached(root.Data, data)
		if name == inline {
			signed, _ = sign.ClearSigned(data) // an unreadable file has no signers, and fails below
		}

		want := x.Signers[:signerCount(root.Path, len(x.Signers))]
		if !bytes.Equal(signed.Data, root.Data) || !slices.Equal(signed.Signers(x.AllKeys()), want) {
			return nil, fmt.Errorf("%s/%s is %w: it is not the signature of %s on %s", from, name, store.ErrDamaged, prose.And(want), path.Base(root.Path))
		}

		signatures = append(signatures, store.Document{Path: name, Data: data})
	}

	return signatures, nil
}

// ReadDocument returns a small file that has the recorded digest.
func ReadDocument(ctx context.Context, from store.Reader, file File) (store.Document, error) {
	document := store.Document{Path: file.Path}
	err := store.Check(ctx, from, file.Path, file.Sum, func(body io.Reader) (err error) {
		document.Data, err = io.ReadAll(body)
		return err
	})
	return document, err
}

// SignaturePaths returns the paths of the files that Sign makes.
func SignaturePaths(file string) []string {
	detached, inline := signaturePaths(file)
	return slices.DeleteFunc([]string{detached, inline}, func(name string) bool { return name == "" })
}
