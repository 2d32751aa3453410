package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/model/image"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// The registry that kubeadm pulls from by default, and the value that names another.
const (
	officialRegistry = "registry.k8s.io"
	repositoryValue  = "imageRepository"
)

// ownTags are the images of kubeadm's whose tags are not the Kubernetes version.
var ownTags = []string{"etcd", "coredns", "pause"}

// Image is a container image that a package ships.
type Image struct {
	Name     image.Name // what the node asks for
	Official image.Name // upstream's name for it, under which a source may have it too
	// IsInKubeadm says that the tag is a fact of the catalog, which the kubeadm binary holds too.
	IsInKubeadm bool
}

// HasImages reports whether the package ships container images.
func (s *Spec) HasImages() bool {
	return slices.ContainsFunc(s.Contents, func(c Content) bool { return c.Images })
}

// Images returns the images that a kubeadm runs, and then those of the settings.
func (c *Catalog) Images(versionFile *VersionFile, v version.Version) ([]Image, error) {
	tags, err := versionFile.ImageTags(v)
	if err != nil {
		return nil, err
	}
	for _, component := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"} {
		tags[component] = "v" + strings.ReplaceAll(v.Upstream(), "+", "_") // a tag cannot hold a plus
	}

	repository := officialRegistry
	if value := c.Values[repositoryValue]; value != nil {
		repository = cmp.Or(value.Current, repository)
	}

	var images []Image
	for base, tag := range tags {
		name, err := kubeadmImage(repository, base, tag)
		if err != nil {
			return nil, err
		}
		official, _ := kubeadmImage(officialRegistry, base, tag)
		images = append(images, Image{name, official, slices.Contains(ownTags, base)})
	}
	slices.SortFunc(images, func(a, b Image) int { return strings.Compare(a.Name.String(), b.Name.String()) })

	return withOwnImages(images, c.OwnImages)
}

// withOwnImages refuses two images that would have one name on the node.
func withOwnImages(images []Image, own []image.Name) ([]Image, error) {
	for _, name := range own {
		at := slices.IndexFunc(images, func(other Image) bool {
			return slices.ContainsFunc(other.Name.InRuntime(), func(text string) bool { return slices.Contains(name.InRuntime(), text) })
		})

		if at < 0 {
			images = append(images, Image{Name: name, Official: name})
		} else if images[at].Name != name {
			return nil, fmt.Errorf("images: %s and %s would have one name on a node; take one out of kubeparcel.yaml", name, images[at].Name)
		}
	}
	return images, nil
}

func kubeadmImage(repository, base, tag string) (image.Name, error) {
	// Only in the official registry does CoreDNS have a folder of its own.
	if base == "coredns" && repository == officialRegistry {
		base = "coredns/coredns"
	}
	return image.Parse(repository + "/" + base + ":" + tag)
}

// ImageTags returns the tags of etcd, CoreDNS and pause for one patch. They change within a minor, so no other patch's will do.
// A vendor's build without an entry has those of the release that it is based on.
func (f *VersionFile) ImageTags(v version.Version) (map[string]string, error) {
	tags := map[string]string{}
	for _, wanted := range []version.Version{v.WithoutSuffix(), v} {
		for patch, names := range f.Images {
			if patch.Equal(wanted) {
				addTags(tags, names)
			}
		}
	}

	unknown := slices.DeleteFunc(slices.Clone(ownTags), func(base string) bool { return tags[base] != "" })
	if len(unknown) > 0 {
		return nil, fmt.Errorf("the catalog does not know which tag of %[1]s kubeadm %[2]s runs; `kubeparcel versions update` learns that for the newest patch. "+
			"Or take the tags from `kubeadm config images list --kubernetes-version v%[2]s`, and add `images: {%[2]s: [etcd:TAG, coredns:TAG, pause:TAG]}` "+
			"to the overlay's versions/%[3]s.yaml", strings.Join(unknown, ", "), v.Upstream(), f.Minor)
	}
	return tags, nil
}

func addTags(tags map[string]string, names []image.Name) {
	for _, name := range names {
		if slices.Contains(ownTags, name.Base()) {
			tags[name.Base()] = name.Tag
		}
	}
}
