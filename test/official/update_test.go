package official_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/official"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func nextPatch(v version.Version) string { return v.Minor().Release(v.Patch() + 1).Upstream() }

func TestAnOverlayFollowsNewPatchesAndANewMinorWithNoEditByHand(t *testing.T) {
	t.Parallel()
	sites, dir := official.Start(t), t.TempDir()
	c := sites.PublishCatalog()
	last := c.VersionFiles[len(c.VersionFiles)-1]
	overlay := sites.Overlay(t, "arches: [amd64]\nformats: [deb]\n"+
		"packages: [kubeadm-node, kubelet, kubeadm, kubectl, cri-tools, kubernetes-cni, kubernetes-containerd, kubernetes-runc, kubens]\n")

	night := func(minor version.Minor, flags string) testenv.Result {
		t.Helper()
		return sites.Shell(t, dir, overlay, fmt.Sprintf("kubeparcel versions update; kubeparcel lint; rm -rf dist; kubeparcel build %s %s", minor, flags)).Expect(t, 0)
	}
	expectBuilt := func(files ...string) {
		t.Helper()
		for _, file := range files {
			_, err := os.Stat(dir + "/dist/" + file + ".deb")
			testenv.Check(t, err)
		}
	}
	night(last.Minor, "--lock first.json")

	runc := nextPatch(last.Companions["kubernetes-runc"])
	sites.PublishRunc(runc)
	testenv.Contains(t, night(last.Minor, "").Stderr, runc+" replaces ")
	expectBuilt("kubernetes-runc_" + runc + "-1_amd64")

	containerd := nextPatch(last.Companions["kubernetes-containerd"])
	sites.PublishContainerd(containerd)
	night(last.Minor, "")
	expectBuilt("kubernetes-containerd_"+containerd+"-1_amd64", "kubernetes-runc_"+runc+"-1_amd64")

	// The first night's lock still gives the first night's packages.
	night(last.Minor, "--lock first.json --offline")
	expectBuilt("kubernetes-runc_" + last.Companions["kubernetes-runc"].Upstream() + "-1_amd64")

	next := last.Minor.Add(1)
	sites.PublishKubernetes(next.String()+".0", official.TestedWith{CRITools: last.Minor.String() + ".0", CNI: "1.90.0", Pause: "3.90"})
	sites.PublishCRITools(last.Minor.String() + ".0")
	sites.PublishCNI("1.90.0")
	testenv.Contains(t, night(next, "--set imageRepository=registry.example.org").Stderr, "is a new minor", "these are not known: its end of life")
	expectBuilt("kubelet_"+next.String()+".0-1_amd64", "cri-tools_"+last.Minor.String()+".0-1_amd64", "kubernetes-cni_1.90.0-1_amd64",
		"kubernetes-containerd_"+containerd+"-1_amd64", "kubernetes-runc_"+runc+"-1_amd64")
	testenv.Contains(t, testenv.ReadFile(t, overlay, "versions", next.String()+".yaml"), "pause: 3.90\n")

	// cri-tools follows some days after Kubernetes.
	sites.PublishCRITools(next.String() + ".0")
	night(next, "")
	expectBuilt("cri-tools_" + next.String() + ".0-1_amd64")
}

func TestADefaultNightLeavesNothingOut(t *testing.T) {
	t.Parallel()
	sites := official.Start(t)
	c := sites.PublishCatalog()

	// Nobody states what the catalog's last minor or the next one is tested with.
	last := c.VersionFiles[len(c.VersionFiles)-1]
	next := last.Minor.Add(1).First().Upstream()
	sites.PublishKubernetes(next, official.TestedWith{})
	sites.Remove("dependencies.yaml")

	dir := t.TempDir()
	overlay := sites.Overlay(t, "arches: amd64\nformats: deb\norigin: Acme\nrings: [{name: production, repo: "+dir+"/repo}]")
	night := sites.Shell(t, dir, overlay, "kubeparcel key generate --out key.asc --name Acme --email a@example.org; kubeparcel release --key key.asc").Expect(t, 0)

	testenv.Lacks(t, strings.ToLower(night.Output()), "left out", "newest version is unknown")
	listed := sites.Shell(t, dir, overlay, "kubeparcel repo list repo").Expect(t, 0, "kubelet/"+next)
	if !last.EndedBy(time.Now()) {
		testenv.Contains(t, listed.Stdout, "kubelet/"+last.Patch.String())
	}
}
