// Package state is what a repository is: its signed index, which says what it holds, what was removed from it
// and which keys sign it, and each minor's records. All other files follow from these.
//
// A Draft is the next state. Its methods are the edits, and use no clock, network or disk.
// Draft.Check holds every rule that a state must keep, whichever edits made it.
package state

import (
	"fmt"
	"slices"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/advisory"
	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/model/digest"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// The versions of the formats. Every earlier one is read too.
const (
	Schema        = 2 // of the index
	recordsSchema = 1
	mirrorSchema  = 2
)

// Index is the contents of index.json.
type Index struct {
	Schema  int       `json:"schema"`
	Origin  string    `json:"origin"`
	Label   string    `json:"label"`
	URL     string    `json:"url,omitempty"` // where nodes find the repository, if the publisher said so
	Updated time.Time `json:"updated"`
	// Signers are the primary keys or subkeys that sign. The first signs RPMs and repomd.xml.
	Signers []string `json:"signers"`
	// Keys holds the signers' keys, and those of earlier signers for as long as an RPM needs them.
	Keys    []Key   `json:"keys"`
	Keyring Keyring `json:"keyring"`
	Minors  []Minor `json:"lines"` // sorted
	// Rolling says that each change keeps the line channel.Rolling up to date.
	Rolling bool `json:"rolling,omitempty"`

	Advisories []advisory.Advisory `json:"advisories,omitempty"` // newest first

	Snapshots []Snapshot `json:"snapshots,omitempty"` // oldest first
	// Discarded names the snapshots that the last change deleted, so that the same command can run again.
	Discarded []string `json:"discarded,omitempty"`
	// Frozen is set only in a snapshot's own index, to its name.
	Frozen string `json:"snapshot,omitempty"`
}

// Minor is what the repository holds for one minor in one channel.
type Minor struct {
	Name     channel.Minor `json:"name"`
	Updated  time.Time     `json:"updated"`
	Records  File          `json:"records"`
	Packages []Package     `json:"packages"` // sorted
	Removed  []Package     `json:"removed,omitempty"`
	// LeftOut are the folders of the formats that a mirror does not hold. Only Mirror.Narrow sets it.
	LeftOut []string `json:"-"`
}

// File is a stored file. Its path starts at the repository's root.
type File struct {
	Path string `json:"path"`
	digest.Sum
}

// Minor returns a minor, or nil if the repository does not have it.
func (x *Index) Minor(name channel.Minor) *Minor {
	if i := slices.IndexFunc(x.Minors, func(m Minor) bool { return m.Name == name }); i >= 0 {
		return &x.Minors[i]
	}
	return nil
}

// Select returns the named minors, or all if none is named.
func (x *Index) Select(names []channel.Minor) ([]Minor, error) {
	for _, name := range names {
		if x.Minor(name) == nil {
			return nil, fmt.Errorf("%s has no %s; it has %s", x.subject(), name, prose.And(Names(x.Minors)))
		}
	}
	return slices.DeleteFunc(slices.Clone(x.Minors), func(m Minor) bool { return len(names) > 0 && !slices.Contains(names, m.Name) }), nil
}

func (x *Index) subject() string {
	if x.Frozen != "" {
		return "the snapshot " + x.Frozen
	}
	return "the repository"
}

// Names returns the minors' names.
func Names(minors []Minor) []channel.Minor {
	names := make([]channel.Minor, len(minors))
	for i, minor := range minors {
		names[i] = minor.Name
	}
	return names
}

// Formats returns the formats in which the minor has or had packages. Nodes may follow each.
func (m Minor) Formats() []platform.Format {
	return slices.DeleteFunc(platform.Formats(), func(name platform.Format) bool {
		isOf := func(p Package) bool { return p.Format == name }
		return !slices.ContainsFunc(m.Packages, isOf) && !slices.ContainsFunc(m.Removed, isOf)
	})
}

// Files returns the files of the minor's packages.
func (m Minor) Files() []File {
	files := make([]File, 0, len(m.Packages))
	for i := range m.Packages {
		files = append(append(files, m.Packages[i].File), m.Packages[i].Attachments...)
	}
	return files
}

// Dir returns the folder of a snapshot's own index, and nothing for that of the repository that holds it.
func (x *Index) Dir() string {
	if x.Frozen == "" {
		return ""
	}
	return SnapshotDir(x.Frozen)
}
