package repo_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/sign"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestASnapshotStaysAsItIsWhateverTheRepositoryDoes(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{}, tiny{format: platform.RPM})
		frozen := r.snapshot("first")

		frozen.unchangedBy(func() {
			r.publish(tiny{version: "2.0.0"})
			r.did(r.Remove(t.Context(), selecting(t, "tool/1.0.0")))
			r.did(r.Refresh(t.Context(), ""))
			testenv.Contains(t, frozen.tryPublish(tiny{name: "other"}), "is the snapshot first, which never changes")
		})

		testenv.Equal(t, frozen.versions(), "tool 1.0.0, tool 1.0.0")
		testenv.Equal(t, frozen.findings(), "")
		testenv.Equal(t, r.findings(), "")
	})
}

func TestASnapshotInAFolderSharesItsPackageFiles(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		frozen, path := r.snapshot("first"), r.listed()[0].Path

		live, err := os.Stat(filepath.Join(r.dir, path))
		testenv.Check(t, err)
		linked, err := os.Stat(filepath.Join(frozen.dir, path))
		testenv.Check(t, err)
		testenv.Equal(t, os.SameFile(live, linked), true)
	})
}

func TestASnapshotsNameIsTakenUntilItIsDeleted(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		frozen := r.snapshot("first")
		r.unchangedBy(func() { r.snapshot("first") })
		r.publish(tiny{name: "other"})

		testenv.Contains(t, summary(r.Snapshot(t.Context(), "first", nil)), "with other packages")
		testenv.Contains(t, summary(r.Snapshot(t.Context(), "First", nil)), "only in case")
		testenv.Contains(t, summary(r.DeleteSnapshot(t.Context(), "second")), `no snapshot "second"; it has first`)

		r.did(r.DeleteSnapshot(t.Context(), "first"))
		_, err := os.Stat(frozen.dir)
		testenv.Equal(t, os.IsNotExist(err), true)
		testenv.Equal(t, r.snapshot("first").versions(), "other 1.0.0, tool 1.0.0")
	})
}

func TestASnapshotNeverOverwritesSomeoneElsesFolder(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		testenv.WriteFiles(t, r.dir, "snapshots/mine/index.html", "mine")

		testenv.Contains(t, summary(r.Snapshot(t.Context(), "mine", nil)), "move it away")
		testenv.Contains(t, summary(r.DeleteSnapshot(t.Context(), "mine")), "error")
		testenv.Equal(t, testenv.ReadFile(t, r.dir, "snapshots/mine/index.html"), "mine")
	})
}

func TestDeleteClearsWhatAKilledSnapshotLeft(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		left, folder := "snapshots/killed/"+r.listed()[0].Path, r.Store
		r.Store = &dyingStore{Store: folder, writes: 3}
		testenv.Contains(t, summary(r.Snapshot(t.Context(), "killed", nil)), errKilled.Error())
		testenv.Equal(t, r.has(left), true)

		r.Store = folder
		r.unchangedBy(func() { r.did(r.DeleteSnapshot(t.Context(), "killed")) })

		testenv.Equal(t, r.has(left), false)
		testenv.Equal(t, r.findings(), "")
	})
}

func TestASnapshotOfALostFileIsRefusedAndLeavesNothing(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{}, tiny{name: "another"})
		testenv.Check(t, r.Store.Delete(t.Context(), r.listed()[1].Path))

		for _, r.DryRun = range []bool{true, false} {
			r.unchangedBy(func() { testenv.Contains(t, summary(r.Snapshot(t.Context(), "first", nil)), "repo repair") })
		}
		left, err := r.Store.List(t.Context(), "snapshots")
		testenv.Check(t, err)
		testenv.Equal(t, left, nil)
	})
}

func TestASnapshotFollowsAKeyRotationAndKeepsTheKeyOfItsRPMs(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		oldKey, newKey := key(t, "main"), key(t, "other")
		r.publish(tiny{format: platform.RPM})
		frozen := r.snapshot("first")
		packages := frozen.listed()
		r.did(r.Remove(t.Context(), selecting(t, "tool/1.0.0")))

		for _, r.Keys = range []sign.Keys{{oldKey, newKey}, {newKey}} {
			r.did(r.Refresh(t.Context(), ""))
		}

		testenv.Equal(t, frozen.findings(newKey.Fingerprint()), "")
		testenv.Equal(t, frozen.listed()[0].File, packages[0].File)
		testenv.Equal(t, frozen.index().Keyring.Version.String(), r.index().Keyring.Version.String())
		testenv.Equal(t, len(r.index().Keys), 2)

		r.did(r.DeleteSnapshot(t.Context(), "first"))
		testenv.Equal(t, len(r.index().Keys), 1)
	})
}

func TestConfigPointsAtASnapshot(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.URL = "https://packages.example.org"
		r.publish(tiny{})
		frozen := r.snapshot("first")
		r.publish(tiny{minor: "1.35"})

		config, err := repo.Config(t.Context(), r.Store, repo.ConfigRequest{Snapshot: "first"})
		testenv.Check(t, err)
		testenv.Contains(t, config.Setups[0].Script, "https://packages.example.org/snapshots/first/stable/v1.34/deb\n")
		testenv.Equal(t, frozen.index().URL, config.URL)

		_, err = repo.Config(t.Context(), r.Store, repo.ConfigRequest{Snapshot: "first", Minors: minors(t, "1.35")})
		testenv.Contains(t, err.Error(), "the snapshot first has no stable/v1.35")
	})
}

func TestAMirrorHasItsOwnAddressAndNoSnapshots(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.URL = "https://packages.example.org"
		r.publish(tiny{})
		r.snapshot("first")
		mirror := r.at(filepath.Join(t.TempDir(), "mirror"))
		address := func() string {
			mirror.did(mirror.Mirror(t.Context(), repo.Source{Reader: r.Store}))
			config, err := repo.Config(t.Context(), mirror.Store, repo.ConfigRequest{})
			testenv.Check(t, err)
			return config.URL
		}

		testenv.Equal(t, address(), "file://"+mirror.dir)
		mirror.URL = "https://offline.example.org"
		testenv.Equal(t, address(), "https://offline.example.org")
		mirror.URL = ""
		testenv.Equal(t, address(), "https://offline.example.org")

		snapshots, err := repo.Snapshots(t.Context(), mirror.Store)
		testenv.Check(t, err)
		testenv.Equal(t, snapshots, []state.Snapshot(nil))
		testenv.Equal(t, mirror.findings(), "")
	})
}
