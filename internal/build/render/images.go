package render

import (
	"path"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/digest"
)

// Images returns the container images that the package needs from its source.
func (p *Package) Images() []catalog.Image {
	var images []catalog.Image
	for _, file := range p.Files {
		if file.Kind == Image {
			images = append(images, file.Image)
		}
	}
	return images
}

// HasInputs reports whether the package is made from more than the catalog.
func (p *Package) HasInputs() bool { return slices.ContainsFunc(p.Files, File.IsInput) }

// imageFiles returns what an `images` entry puts into its folder: an archive for each image,
// and the file `list`, which has a line with each name on the node and its archive.
func (r *renderer) imageFiles(folder File) []File {
	if r.target.Kubernetes == nil {
		r.faults.Add(folder.Pos, "images: %s", noKubernetesVersion)
		return nil
	}
	images, err := r.catalog.Images(r.target.Kubernetes.VersionFile, r.target.Version)
	if err != nil {
		r.faults.Add(folder.Pos, "%v", err)
	}

	var files []File
	var list strings.Builder
	for _, image := range images {
		// The digest of the name keeps two images apart that differ only in their registry, folder or tag.
		archive := image.Name.Base() + "-" + digest.Texts(image.Name.String())[:8] + ".tar"
		files = append(files, File{Path: path.Join(folder.Path, archive), Kind: Image, Mode: 0o644, From: image.Name.String(), Image: image, Pos: folder.Pos})

		for _, name := range image.Name.InRuntime() {
			list.WriteString(name + " " + archive + "\n")
		}
	}
	return append(files, File{Path: path.Join(folder.Path, "list"), Mode: 0o644, Data: []byte(list.String()), Pos: folder.Pos})
}
