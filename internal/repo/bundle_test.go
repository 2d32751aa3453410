package repo_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/digest"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/repo/verify"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

var amd64DEBs = state.Platforms{Arches: []platform.Arch{platform.AMD64}, Formats: []platform.Format{platform.DEB}}

func (f *fixture) tryBundle(request repo.BundleRequest) (repo.BundleReport, error) {
	request.Out, request.Progress = filepath.Join(f.t.TempDir(), "site.tar"), f.Progress
	return repo.Bundle(f.t.Context(), f.Store, request)
}

func (f *fixture) bundle(request repo.BundleRequest) string {
	f.t.Helper()
	report, err := f.tryBundle(request)
	testenv.Check(f.t, err)
	return report.File
}

// asSite is what --since reads from the site's own index.json.
func (f *fixture) asSite() *repo.Site {
	f.t.Helper()
	site, err := repo.ReadSiteIndex(f.t.Context(), filepath.Join(f.dir, state.JSONPath))
	testenv.Check(f.t, err)
	return site
}

func (f *fixture) takeIn(bundle string) string {
	from, err := store.OpenReader(bundle, nil)
	if err != nil {
		return "error: " + err.Error()
	}
	return summary(f.Mirror(f.t.Context(), repo.Source{Reader: from, Fingerprints: f.Keys.Signers()}))
}

// refuses checks the error, and that no file of the site has changed.
func (f *fixture) refuses(bundle string, parts ...string) {
	f.t.Helper()
	before := f.files()
	testenv.Contains(f.t, f.takeIn(bundle), append(parts, "error: ")...)
	testenv.Equal(f.t, f.files(), before)
}

type tarMember struct {
	*tar.Header
	data []byte
}

func membersOf(t *testing.T, bundle string) (members []tarMember) {
	archive := tar.NewReader(strings.NewReader(testenv.ReadFile(t, bundle)))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return members
		}
		testenv.Check(t, err)
		data, err := io.ReadAll(archive)
		testenv.Check(t, err)
		members = append(members, tarMember{header, data})
	}
}

func tarOf(t *testing.T, members []tarMember) string {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, m := range members {
		m.Size = int64(len(m.data))
		testenv.Check(t, archive.WriteHeader(m.Header))
		_, err := archive.Write(m.data)
		testenv.Check(t, err)
	}
	testenv.Check(t, archive.Close())
	return fileWith(t, packed.String())
}

func fileWith(t *testing.T, text string) string {
	return filepath.Join(testenv.WriteFiles(t, t.TempDir(), "file", text), "file")
}

// carried returns the names of the members that have bytes of their own, one on each line.
func carried(t *testing.T, bundle string) (names string) {
	for _, m := range membersOf(t, bundle) {
		if m.Typeflag == tar.TypeReg {
			names += m.Name + "\n"
		}
	}
	return names
}

func TestABundleGivesTheSameSiteAsAMirrorDoes(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{}, tiny{format: platform.RPM}, tiny{name: "old", minor: "1.33"})
		site, mirror := newFixture(t, "main"), newFixture(t, "main")
		mirror.did(mirror.Mirror(t.Context(), repo.Source{Reader: r.Store}))
		bundle := r.bundle(repo.BundleRequest{})

		testenv.Contains(t, site.takeIn(bundle), "added 1.34 tool", "added 1.33 old")
		testenv.Equal(t, site.files(), mirror.files())
		testenv.Lacks(t, site.takeIn(bundle), "error", "added")

		time.Sleep(time.Hour)
		testenv.Equal(t, testenv.ReadFile(t, r.bundle(repo.BundleRequest{})) == testenv.ReadFile(t, bundle), true)
	})
}

func TestASiteHoldsOnlyTheChosenPlatformsAndKeepsToThem(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		everywhere := func(version string) {
			r.publish(tiny{version: version, arch: platform.AMD64}, tiny{version: version, arch: platform.ARM64}, tiny{version: version, arch: platform.AMD64, format: platform.RPM})
		}
		everywhere("1.0.0")
		site, bundle := newFixture(t, "main"), r.bundle(repo.BundleRequest{Platforms: amd64DEBs})
		testenv.Lacks(t, carried(t, bundle), "arm64.deb", "/rpm/")
		testenv.Contains(t, site.takeIn(bundle), "added 1.34 tool")
		testenv.Equal(t, site.findings(), "")

		everywhere("2.0.0")
		site.takeIn(r.bundle(repo.BundleRequest{Since: site.asSite()}))
		everywhere("3.0.0")
		site.did(site.Mirror(t.Context(), repo.Source{Reader: r.Store}))
		testenv.Equal(t, site.versions(), "tool 1.0.0, tool 2.0.0, tool 3.0.0")
		testenv.Equal(t, site.findings(), "")

		more := r.bundle(repo.BundleRequest{Since: site.asSite(), Platforms: state.Platforms{Formats: []platform.Format{platform.RPM}}})
		testenv.Lacks(t, carried(t, more), ".deb\n")
		testenv.Contains(t, site.takeIn(more), "added 1.34 tool")
		testenv.Equal(t, len(site.listed()), 6)
		testenv.Equal(t, site.findings(), "")

		_, err := r.tryBundle(repo.BundleRequest{Platforms: state.Platforms{Arches: []platform.Arch{platform.S390X}}})
		testenv.Contains(t, summary(repo.Result{}, err), "no package for s390x")
	})
}

func TestSharedBytesCrossTheGapOnce(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{name: "shared", minor: "1.33"})
		r.publish(tiny{name: "shared"}, tiny{})
		testenv.Equal(t, strings.Count(carried(t, r.bundle(repo.BundleRequest{})), "pool/shared_"), 1)

		// The site's index already lists 1.34, so only its mirror.json shows that it lacks that minor.
		site := newFixture(t, "main")
		site.takeIn(r.bundle(repo.BundleRequest{Minors: minors(t, "1.33")}))
		next := r.bundle(repo.BundleRequest{Minors: minors(t, "1.34"), Since: site.asSite()})
		testenv.Lacks(t, carried(t, next), "pool/shared_", "v1.33")

		testenv.Contains(t, site.takeIn(next), "unchanged 1.33 shared", "added 1.34 shared", "added 1.34 tool")
		testenv.Equal(t, site.findings(), "")
	})
}

func TestAnIndexAloneIsTakenToBeHeldAsChosen(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{minor: "1.33"}, tiny{name: "new"})
		site := newFixture(t, "main")
		site.takeIn(r.bundle(repo.BundleRequest{Minors: minors(t, "1.33")}))
		alone, err := repo.ReadSiteIndex(t.Context(), fileWith(t, testenv.ReadFile(t, site.dir, state.JSONPath)))
		testenv.Check(t, err)
		r.publish(tiny{minor: "1.33", version: "2.0.0"})

		site.refuses(r.bundle(repo.BundleRequest{Since: alone}), "another state", "leaves out more than the site has", "mirror.json")
		testenv.Contains(t, r.notes.String(), "put its mirror.json beside")

		site.takeIn(r.bundle(repo.BundleRequest{Since: alone, Minors: minors(t, "1.33")}))
		testenv.Equal(t, site.versions(), "tool 1.0.0, tool 2.0.0")

		// A minor that is picked out, and has nothing new, is one to add.
		testenv.Contains(t, site.takeIn(r.bundle(repo.BundleRequest{Since: alone, Minors: minors(t, "1.34")})), "added 1.34 new")
	})
}

func TestABundleTakesNothingAwayByLackingIt(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{name: "old", minor: "1.33"}, tiny{})
		site := newFixture(t, "main")
		site.takeIn(r.bundle(repo.BundleRequest{Minors: minors(t, "1.33")}))

		testenv.Contains(t, site.takeIn(r.bundle(repo.BundleRequest{Minors: minors(t, "1.34")})), "unchanged 1.33 old", "added 1.34 tool")
		testenv.Equal(t, site.findings(), "")

		r.publish(tiny{name: "fix", minor: "1.33"})
		site.refuses(r.bundle(repo.BundleRequest{Minors: minors(t, "1.34")}), "it is for stable/v1.34 (", "holds stable/v1.33 and stable/v1.34 (")

		r.did(r.Remove(t.Context(), selecting(t, "old/1.0.0")))
		testenv.Contains(t, site.takeIn(r.bundle(repo.BundleRequest{Minors: minors(t, "1.34"), Since: site.asSite()})), "added 1.33 fix", "removed 1.33 old")
		testenv.Equal(t, site.findings(), "")
	})
}

func TestABundleForAnotherStateChangesNothing(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		site, empty, first := newFixture(t, "main"), newFixture(t, "main"), r.bundle(repo.BundleRequest{})
		site.takeIn(first)
		r.publish(tiny{version: "2.0.0"})
		second := r.bundle(repo.BundleRequest{Since: site.asSite()})

		opened, err := store.OpenReader(second, nil)
		testenv.Check(t, err)
		afterSecond, err := repo.ReadSite(t.Context(), opened)
		testenv.Check(t, err)
		r.publish(tiny{version: "3.0.0"})
		third := r.bundle(repo.BundleRequest{Since: afterSecond})

		site.refuses(third, "another state", "tool_2.0.0", "take in the bundles before it")
		empty.refuses(second, "another state", "no repository yet")
		if _, err := os.Stat(empty.dir); err == nil {
			t.Error("the refusal left a folder")
		}

		site.takeIn(second)
		site.takeIn(third)
		testenv.Equal(t, site.versions(), "tool 1.0.0, tool 2.0.0, tool 3.0.0")
		site.refuses(first, "is older than")
	})
}

func TestOnlyTheNamedKeyStartsASiteFromABundle(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		bundle := r.bundle(repo.BundleRequest{})
		from, err := store.OpenReader(bundle, nil)
		testenv.Check(t, err)

		testenv.Contains(t, summary(newFixture(t, "main").Mirror(t.Context(), repo.Source{Reader: from})), "--fingerprint")
		newFixture(t, "other").refuses(bundle, "is signed by "+r.Keys[0].Fingerprint())
	})
}

func TestADamagedBundleChangesNothing(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		site := newFixture(t, "main")
		site.takeIn(r.bundle(repo.BundleRequest{}))
		r.publish(tiny{name: "new"})
		bundle := r.bundle(repo.BundleRequest{})

		members := membersOf(t, bundle)
		for i, m := range members {
			if len(m.data) > 0 {
				m.data[len(m.data)/2]++
				site.refuses(tarOf(t, members), "is damaged")
				m.data[len(m.data)/2]--
			}
			if i == len(members)-1 || i == 3 {
				site.refuses(tarOf(t, members[:i]), "cut short")
			}
		}

		whole := testenv.ReadFile(t, bundle)
		site.refuses(fileWith(t, whole[:len(whole)/2+1]), "cut short")
		site.refuses(fileWith(t, "some notes"), "not a bundle")
		site.refuses(fileWith(t, strings.Replace(whole, `{"schema":1}`, `{"schema":9}`, 1)), "newer kubeparcel")
		site.refuses(tarOf(t, append(members, tarMember{&tar.Header{Name: "../outside"}, nil})), "no path within")
		site.refuses(tarOf(t, append(members, tarMember{&tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "/etc"}, nil})), "not a plain file")
	})
}

func TestTheSignedIndexCatchesAPackageThatWasSwappedWithItsChecksum(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		p, members := r.listed()[0], membersOf(t, r.bundle(repo.BundleRequest{}))
		for i, m := range members {
			switch m.Name {
			case p.Path:
				members[i].data = []byte("other")
			case "bundle.sha256":
				members[i].data = bytes.Replace(m.data, []byte(p.SHA256), []byte(digest.Bytes([]byte("other")).SHA256), 1)
			}
		}

		newFixture(t, "main").refuses(tarOf(t, members), "the signed index says "+p.SHA256)
	})
}

func TestADamagedRepositoryIsNotBundled(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		testenv.WriteFiles(t, r.dir, r.listed()[0].Path, "damaged")

		report, err := r.tryBundle(repo.BundleRequest{})
		testenv.Contains(t, summary(repo.Result{}, err), "is damaged", "repo repair")
		left, _ := os.ReadDir(filepath.Dir(report.File))
		testenv.Equal(t, len(left), 0)
	})
}

func TestASnapshotIsBundledAsItWas(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{})
		r.snapshot("tested")
		r.publish(tiny{version: "2.0.0"})

		site := newFixture(t, "main")
		site.takeIn(r.bundle(repo.BundleRequest{Snapshot: "tested"}))
		testenv.Equal(t, site.versions(), "tool 1.0.0")
		testenv.Equal(t, site.findings(), "")
	})
}

func TestAWholeBundleServesAsARepository(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{}, tiny{format: platform.RPM})
		bundle, site, own := r.bundle(repo.BundleRequest{}), newFixture(t, "main"), newFixture(t, "other")
		opened, err := store.OpenReader(bundle, nil)
		testenv.Check(t, err)
		from := repo.Source{Reader: opened, Fingerprints: r.Keys.Signers()}

		report, err := repo.Verify(t.Context(), opened, verify.Options{Now: time.Now()})
		testenv.Check(t, err)
		testenv.Equal(t, report, repo.VerifyReport{Signers: r.Keys.Signers(), Packages: 4, Findings: []string{}})

		own.did(own.Promote(t.Context(), from))
		testenv.Equal(t, own.findings(), "")

		site.takeIn(bundle)
		site.lose(site.listed()[0].Path)
		site.refuses(r.bundle(repo.BundleRequest{Since: site.asSite()}), "repair that from a bundle made without --since")
		site.did(site.RepairMirror(t.Context(), from))
		testenv.Equal(t, site.findings(), "")
	})
}

func TestABundleListsWhatTheDistributionMustGive(t *testing.T) {
	withRepository(t, func(t *testing.T, r *fixture) {
		r.publish(tiny{name: "base", leaves: "mount"}, tiny{requires: "base", leaves: "mount ethtool"}, tiny{format: platform.RPM, leaves: "iproute"})

		var text string
		for _, m := range membersOf(t, r.bundle(repo.BundleRequest{})) {
			if m.Name == repo.DistributionPath {
				text = string(m.data)
			}
		}
		testenv.Equal(t, strings.Split(text, "\n")[2:], []string{"deb\tethtool\ttool", "deb\tmount\tbase tool", "rpm\tiproute\ttool", ""})
	})
}
