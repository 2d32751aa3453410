package state

import (
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/kubeparcel/kubeparcel/internal/format/pkgrepo"
	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/model/digest"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

// RecordsDir holds the files that only kubeparcel reads, in a minor and at the top of a snapshot.
const RecordsDir = "records"

// Snapshot describes a frozen repository that lies inside this one, in SnapshotDir.
type Snapshot struct {
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	// Updated is when its indexes were last signed. Its packages never change.
	Updated  time.Time       `json:"updated"`
	Minors   []channel.Minor `json:"lines"`
	Packages int             `json:"packages"` // without the keyring packages
	Size     int64           `json:"size"`     // of those packages
	// RPMSigners are the keys that nodes need for its packages.
	RPMSigners []string `json:"rpmSigners,omitempty"`
	// Index is a copy of its index.json that is named by its digest. The path starts at the snapshot's folder.
	// Through it one commit of the outer index decides the state of every snapshot too.
	Index File `json:"index,omitzero"`
	// TextSHA256 is the digest of its index.json.
	TextSHA256 string `json:"indexSha256,omitempty"`
}

var snapshotName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,98}[A-Za-z0-9])?$`)

// CheckSnapshotName refuses a name that would need quoting in a path, an address or a shell.
func CheckSnapshotName(name string) error {
	if strings.EqualFold(name, PagePath) {
		return fmt.Errorf("%q is the name of the snapshots' web page; choose another", name)
	}
	if !snapshotName.MatchString(name) {
		return fmt.Errorf("%q cannot name a snapshot; use up to 100 letters and digits, with . _ or - between them, as in 2026-12-rollout", name)
	}
	return nil
}

// SnapshotDir returns a snapshot's folder.
func SnapshotDir(name string) string { return "snapshots/" + name }

// Snapshot returns a snapshot, or nil if the repository does not have it.
func (x *Index) Snapshot(name string) *Snapshot {
	if i := slices.IndexFunc(x.Snapshots, func(s Snapshot) bool { return s.Name == name }); i >= 0 {
		return &x.Snapshots[i]
	}
	return nil
}

// NeedSnapshot is Snapshot with an error that names those there are.
func (x *Index) NeedSnapshot(name string) (Snapshot, error) {
	if found := x.Snapshot(name); found != nil {
		return *found, nil
	}
	if len(x.Snapshots) == 0 {
		return Snapshot{}, fmt.Errorf("the repository has no snapshot %q, and no other; make one with `kubeparcel repo snapshot`", name)
	}

	var names []string
	for _, s := range x.Snapshots {
		names = append(names, s.Name)
	}
	return Snapshot{}, fmt.Errorf("the repository has no snapshot %q; it has %s", name, prose.And(names))
}

// HashedCopy returns a JSON text as a file that is named by its digest, such as the one in Snapshot.Index.
func HashedCopy(text []byte) store.Document {
	data := pkgrepo.Gzip(text)
	return store.Document{Path: path.Join(RecordsDir, digest.Bytes(data).SHA256+".json.gz"), Data: data}
}

// Read returns the snapshot's index and its text. outer is the repository that lists the snapshot.
//
// If the hashed copy is lost, it fails, but still returns the index if index.json is whole.
func (s Snapshot) Read(ctx context.Context, outer store.Reader) (*Index, []byte, error) {
	from := store.Below(outer, SnapshotDir(s.Name))
	var text []byte
	err := store.Check(ctx, from, s.Index.Path, s.Index.Sum, func(body io.Reader) error {
		unpacked, err := gzip.NewReader(body)
		if err == nil {
			text, err = textfile.ReadAll(unpacked, store.MaxDocument)
		}
		return err
	})
	if err != nil {
		err = fmt.Errorf("cannot read the snapshot %s: %w", s.Name, err)
		if text, _ = store.Read(ctx, from, JSONPath); digest.Bytes(text).SHA256 != s.TextSHA256 {
			return nil, nil, err
		}
	}

	x, unreadable := Parse(text)
	if unreadable != nil {
		return nil, nil, fmt.Errorf("cannot read the snapshot %s: %w", s.Name, unreadable)
	}
	return x, text, err
}
