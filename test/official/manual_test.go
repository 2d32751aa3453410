package official_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/build/manifest"
	"github.com/kubeparcel/kubeparcel/test/official"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// doubts are the notes of a build that could not check or use something.
var doubts = []string{"taken on trust", "no signature", "is not checked", "is used instead", "leaves out"}

func TestTheTutorialsReleaseWorksAsPrinted(t *testing.T) {
	t.Parallel()
	sites, dir := official.Start(t), t.TempDir()
	sites.PublishCatalog()
	sites.PublishKubernetes("1.34.90", official.TestedWith{})

	sites.Shell(t, dir, "", testenv.CodeBlock(t, "docs/tutorial.md", "kubeparcel init")).Expect(t, 0)
	testenv.WriteFiles(t, dir, "acme/kubeparcel.yaml", testenv.ReadFile(t, dir, "acme/kubeparcel.yaml")+sites.Authority.Settings())
	released := sites.Shell(t, dir, "", testenv.CodeBlock(t, "docs/tutorial.md", "kubeparcel release")).Expect(t, 0)

	testenv.Lacks(t, released.Stderr, doubts...)
	sites.Shell(t, dir, "", "kubeparcel repo list repo").Expect(t, 0, "kubelet/1.34.90-1/amd64/rpm", "kubernetes-cni/")
}

func TestEveryPackageOfEveryMinorBuildsOnEveryArchitecture(t *testing.T) {
	t.Parallel()
	arches := []string{"amd64", "arm64", "ppc64le", "s390x"}
	sites, dir := official.Start(t), t.TempDir()
	c := sites.PublishCatalog()

	// kubeparcel's own program is on no official site. A package for one minor comes with its family's name.
	packages := slices.DeleteFunc(c.SpecNames(), func(name string) bool { return name == "kubeparcel" || name != c.Specs[name].FamilyName() })
	var minors, patches []string
	for _, versionFile := range c.VersionFiles {
		minors = append(minors, versionFile.Minor.String())
		patches = append(patches, versionFile.Patch.Upstream())
	}
	sites.PublishImages(patches...)

	// The update learns the tags of kubeadm's images.
	command := fmt.Sprintf("kubeparcel versions update; kubeparcel build %s --package %s --arch %s",
		strings.Join(minors, " "), strings.Join(packages, ","), strings.Join(arches, ","))
	testenv.Lacks(t, sites.Shell(t, dir, sites.Overlay(t, ""), command).Expect(t, 0).Stderr, doubts...)

	served := map[string]bool{}
	for _, m := range manifestsIn(t, dir+"/dist") {
		for _, minor := range m.Serves {
			served[m.Package+" "+minor.String()] = true
		}
		for _, input := range m.Inputs {
			if isSigned := input.Signer.Name == testenv.KubernetesSigner; isSigned != strings.HasPrefix(input.Origin, "https://dl.k8s.io/") {
				t.Errorf("%s has the signer %v", input.Origin, input.Signer)
			}
		}
	}

	for _, name := range packages {
		for _, minor := range minors {
			if !served[name+" stable/v"+minor] {
				t.Errorf("no %s is built for %s", name, minor)
			}
		}
	}
}

func manifestsIn(t *testing.T, dir string) []manifest.Manifest {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"+manifest.Suffix))

	manifests := make([]manifest.Manifest, len(paths))
	for i, path := range paths {
		testenv.Check(t, json.Unmarshal([]byte(testenv.ReadFile(t, path)), &manifests[i]))
	}
	return manifests
}
