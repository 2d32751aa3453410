package repo

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/build/manifest"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestADamagedBuildFolderIsRefused(t *testing.T) {
	t.Parallel()
	const deb, described = "kubectl_1.34.0-1_amd64.deb", "kubectl_1.34.0-1_amd64.deb.manifest.json"
	edit := func(file, old, replacement string) func(string) {
		return func(dir string) {
			testenv.WriteFiles(t, dir, file, strings.ReplaceAll(testenv.ReadFile(t, dir, file), old, replacement))
		}
	}

	for want, damage := range map[string]func(dir string){
		"is damaged: it has SHA-256":         func(dir string) { testenv.Check(t, os.Truncate(filepath.Join(dir, deb), 1000)) },
		"though its manifest is there":       func(dir string) { testenv.Check(t, os.Remove(filepath.Join(dir, deb))) },
		"has no .manifest.json":              func(dir string) { testenv.Check(t, os.Remove(filepath.Join(dir, described))) },
		"its manifest says kubectl/1.34.0-2": edit(described, `"revision": 1`, `"revision": 2`),
		"does not name a package":            edit(described, `"package": "kubectl"`, `"package": "../kubectl"`),
		"holds no packages":                  func(dir string) { testenv.Check(t, os.RemoveAll(dir)); testenv.WriteFiles(t, dir, "README", "") },
		"no such file":                       func(dir string) { testenv.Check(t, os.RemoveAll(dir)) },
	} {
		s, dist := newFolder(t), copyOf(t, kubectl(t, "1.34.0"))
		damage(dist)
		s.tryPublish(dist).Expect(t, 1, want)
		testenv.Absent(t, s.location)
	}
}

func TestAWrongIdentityInAManifestIsNeverSigned(t *testing.T) {
	t.Parallel()
	const name = "kubectl_1.34.0-1_amd64.deb"
	first, other := kubectl(t, "1.34.0"), copyOf(t, kubectl(t, "1.34.0", "--set=maintainer=Other <other@example.org>"))
	identity := func(dir string) string {
		m, err := manifest.Read(filepath.Join(dir, name))
		testenv.Check(t, err)
		return m.Identity
	}
	testenv.WriteFiles(t, other, name+manifest.Suffix, strings.Replace(testenv.ReadFile(t, other, name+manifest.Suffix), identity(other), identity(first), 1))
	s := newFolder(t)
	s.tryPublish(first, filepath.Join(other, name)).Expect(t, 1, "given twice, with different contents")
	s.publish(first).tryPublish(filepath.Join(other, name)).Expect(t, 1, "other contents were published")

	s = newFolder(t)
	s.tryPublish(other).Expect(t, 0, name+" has the identity", "its manifest says "+identity(first))
	testenv.Lacks(t, s.read("index.signed"), identity(first))
	s.verify()
	s.tryPublish(filepath.Join(first, name)).Expect(t, 1, "other contents were published")
}

// The signing command runs after the checks, and so can change a package behind the publisher's back.
func TestAPackageThatChangesDuringThePublishIsNotPublished(t *testing.T) {
	onBothStores(t, func(t *testing.T, s site) {
		dist, kms := copyOf(t, kubectl(t, "1.34.0", "--format=rpm")), newKMS(t)
		s.key = kms.key
		tamper := "printf changed | dd conv=notrunc status=none bs=1 seek=30000 of=" + dist + "/kubectl-1.34.0-1.x86_64.rpm; "
		s.tryPublish(dist, "--sign-command", tamper+kms.command).Expect(t, 1, "kubectl/1.34.0-1/amd64/rpm")
		s.run("list").Expect(t, 1, "no repository")
		s.publish(kubectl(t, "1.34.0", "--format=rpm"), "--sign-command", kms.command).verify()
	})
}

func TestOtherPeoplesFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for _, theirs := range []string{"index.html", "index.json", "stable/v1.34/deb/Release"} {
		s := newFolder(t)
		testenv.WriteFiles(t, s.location, theirs, "theirs")
		s.untouchedBy(func() { s.tryPublish(kubectl(t, "1.34.0")).Expect(t, 1, s.location) })
	}

	s := newFolder(t).publish(kubectl(t, "1.34.0"))
	testenv.WriteFiles(t, s.location, "stable/v1.34/deb/pool/theirs_1_all.deb", "a", "stable/v1.34/rpm/repodata/notes.txt", "b")
	s.publish(kubectl(t, "1.34.1"))
	testenv.Equal(t, s.read("stable/v1.34/deb/pool/theirs_1_all.deb")+s.read("stable/v1.34/rpm/repodata/notes.txt"), "ab")
}

func TestAnIndexThatOurKeyDidNotSignIsNotBuiltUpon(t *testing.T) {
	t.Parallel()
	s := newFolder(t).publish(kubectl(t, "1.34.0"))
	first := s.read("index.signed")
	site{t, s.location, key(t, "other")}.tryPublish(kubectl(t, "1.34.1")).Expect(t, 1, "is signed by "+fingerprint(t, s.key))
	s.publish(kubectl(t, "1.34.1"))
	for want, message := range map[string]string{
		"signature is not good":    strings.Replace(s.read("index.signed"), `"revision":1`, `"revision":2`, 1),
		"is older than index.json": first,
	} {
		testenv.WriteFiles(t, s.location, "index.signed", message)
		s.untouchedBy(func() { s.tryPublish(kubectl(t, "1.34.2")).Expect(t, 1, want) })
	}
}

func TestLocationsAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testenv.Check(t, os.Symlink(kubectl(t, "1.34.0"), filepath.Join(home, "my dist")))
	testenv.CopyFile(t, key(t, "main"), filepath.Join(home, "key.asc"))
	testenv.Shell(t, "/", `umask 077
		kubeparcel repo publish "~/my dist/" --to="~/web root/repo/" --key=~/key.asc --url " https://example.org/my repo/ "
		kubeparcel repo list "file://$HOME/web%20root/repo" --minor " V1.34, stable/v1.34/"
		kubeparcel repo config "~/web root/repo" --manager "APT, dnf"`, "HOME="+home).
		Expect(t, 0, "kubectl/1.34.0-1/amd64/rpm", "URIs: https://example.org/my%20repo/stable/v1.34/deb\n")

	testenv.Check(t, filepath.WalkDir(filepath.Join(home, "web root"), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode()&0o044 != 0o044 && entry.Name() != ".kubeparcel.lock" {
			t.Errorf("a web server cannot read %s: %s", path, info.Mode())
		}
		return err
	}))
}

func TestMistakesOnTheCommandLineAreNamed(t *testing.T) {
	t.Parallel()
	s, dist := newFolder(t).publish(kubectl(t, "1.34.0"), kubectl(t, "1.33.0", "--format=deb")), kubectl(t, "1.34.0")
	s.tryPublish(dist, "--origin=a,b").Expect(t, 2, "apt pin")
	s.tryPublish(dist, "--label=two\nlines").Expect(t, 2, "one line")
	testenv.Lacks(t, s.tryPublish(dist, "--url=https://user:hunter2@example.org").Expect(t, 2, "--url").Output(), "hunter2")
	s.tryPublish(dist, "--to=https://example.org").Expect(t, 1, "can only be read")
	s.tryPublish(dist, "--to=gs://bucket").Expect(t, 1, "s3://BUCKET/PREFIX")
	s.tryPublish(s.location).Expect(t, 1, "repo promote")
	s.run("config").Expect(t, 2, "choose stable/v1.33 or stable/v1.34")
	s.run("config", "--minor=1.33", "--manager=dnf").Expect(t, 1, "no packages for dnf")
	s.run("list", "--minor=1.35").Expect(t, 1, "has no stable/v1.35")
	s.run("verify", "--fingerprint=ABCD1234").Expect(t, 2, "40 hexadecimal digits")
	s.run("remove", "kubectl", "--key", s.key).Expect(t, 2, "kubelet/1.34.3")
	s.run("remove", "kubectl/1.34.9", "--key", s.key).Expect(t, 1, "no package matches")
	for _, verb := range []string{"list", "verify", "config"} {
		newFolder(t).run(verb).Expect(t, 1, "there is no repository at")
	}
}
