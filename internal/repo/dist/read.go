package dist

import (
	"fmt"

	"github.com/kubeparcel/kubeparcel/internal/digest"
	"github.com/kubeparcel/kubeparcel/internal/pkgfile"
	"github.com/kubeparcel/kubeparcel/internal/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo/index"
)

// FromFile describes a package file that has no manifest.
func FromFile(path string, id index.ID) (*Package, error) {
	sum, err := digest.File(path)
	return &Package{Package: index.Package{ID: id, File: index.File{Path: path, Sum: sum}, BuiltSHA256: sum.SHA256}}, err
}

// Read returns the package with its identity and metadata, if the file is what its manifest says.
func (p *Package) Read() (index.Entry, error) {
	if p.entry != nil {
		return *p.entry, nil
	}
	if sum, err := digest.File(p.Path); err != nil {
		return index.Entry{}, err
	} else if sum != p.Sum {
		return index.Entry{}, fmt.Errorf("%s is damaged: it has SHA-256 %s, and its manifest says %s; build or copy it again", p.Path, sum.SHA256, p.SHA256)
	}
	contents, err := pkgfile.Read(p.Path)
	if err != nil {
		return index.Entry{}, err
	}
	if found, want := nameOf(contents), fmt.Sprintf("%s/%s/%s/%s", p.Name, p.FullVersion(), p.Arch.In(p.Format), p.Format); found != want {
		return index.Entry{}, fmt.Errorf("%s is %s, and its manifest says %s; build it again", p.Path, found, want)
	}
	p.Identity = contents.Identity()
	p.entry = &index.Entry{Package: p.Package, Metadata: index.MetadataOf(contents)}
	return *p.entry, nil
}

func nameOf(p *pkgfile.Package) string {
	if p.Format == platform.DEB {
		return fmt.Sprintf("%s/%s/%s/deb", p.Field("Package"), p.Field("Version"), p.Field("Architecture"))
	}
	return fmt.Sprintf("%s/%s-%s/%s/rpm", p.Field("Name"), p.Field("Version"), p.Field("Release"), p.Field("Architecture"))
}
