package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/digest"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func measureBuilds(b *bench) {
	cold, peer := b.coldBuild("cold", release, b.flat), b.nfpm("nfpm", release)
	unchanged := &contender{run: func() { b.build("cold", release, b.flat) }}
	next := b.coldBuild("next", release, b.flat)
	next.prepare = func() {
		b.remove("next")
		b.build("next", previous, testenv.RealBinaries(b, previous))
	}

	everything := b.wholeCatalog()
	render := &contender{prepare: func() { b.remove("rendered") }, run: func() { b.kubeparcel("render --out rendered " + everything) }}
	lint := &contender{run: func() { b.kubeparcel("lint") }}
	matrix := &contender{run: func() { b.kubeparcel("matrix " + everything) }}
	b.race(peer, cold, unchanged, next, render, lint, matrix)

	comparisonHeading(fmt.Sprintf("The ten packages of %s, from %s of binaries", release, megabytes(b.size(b.flat+"/kube*", b.flat+"/crictl", b.flat+"/cni/*"))))
	compareBothTimes("cold build", cold, "nfpm at zstd:3 on every core", peer)
	compareSizes("size of the packages", b.size("cold/out/*.deb", "cold/out/*.rpm"), "nfpm's", b.size("nfpm/out/*"))
	compareTimes("the next patch", next, "cold build", cold)
	compareTimes("rebuild with nothing changed", unchanged, "cold build", cold)
	compareTimes("`render`, whole catalog", render, "cold build", cold)
	compareTimes("`lint`", lint, "cold build", cold)
	compareTimes("`matrix`, whole catalog", matrix, "cold build", cold)
	b.expectDamageNoticed("cold")
}

// measureEditions shows whether a newer edition makes the default build slower.
func measureEditions(b *bench) {
	var ours, peers, turns []*contender
	for edition := catalog.FirstEdition; edition <= catalog.NewestEdition; edition++ {
		args := fmt.Sprintf("%s --edition %d", release, edition)
		cold, peer := b.coldBuild("cold", args, b.flat), b.nfpm(fmt.Sprint("nfpm-", edition), args)
		ours, peers, turns = append(ours, cold), append(peers, peer), append(turns, peer, cold)
	}
	b.race(turns...)

	comparisonHeading("The default cold build of each edition")
	for i := range ours {
		compareBothTimes(fmt.Sprint("edition ", int(catalog.FirstEdition)+i), ours[i], "nfpm at zstd:3 on every core", peers[i])
	}
}

// nfpm is the stock command on the configs that args give, with the largest packages first. It writes into FOLDER/out.
func (b *bench) nfpm(folder, args string) *contender {
	program := testenv.Tool(b, "nfpm")
	b.kubeparcel("render --arch amd64 --compression zstd:3 --out "+folder+"/configs "+args, testenv.RealPins)
	patterns := map[string]string{"kubelet": "kubelet", "kubeadm": "kubeadm", "kubectl": "kubectl", "cri-tools": "crictl", "kubernetes-cni": "cni/*"}
	var dirs []string
	for name, pattern := range patterns {
		for _, dir := range b.glob(folder + "/configs/" + name + "/*/*/*") {
			dirs = append(dirs, dir)
			for _, binary := range b.glob(filepath.Join(b.flat, pattern)) {
				b.copyProgram(binary, filepath.Join(dir, "bin", filepath.Base(binary)), "")
			}
		}
	}

	slices.SortFunc(dirs, func(x, y string) int { return cmp.Compare(b.size(y+"/bin/*"), b.size(x+"/bin/*")) })
	return &contender{
		prepare: func() { b.remove(folder + "/out"); b.mkdir(folder + "/out") },
		run: func() {
			onEveryCore(dirs, func(dir string) {
				b.run(dir, program, "package", "--packager", filepath.Base(dir), "--target", b.path(folder+"/out"))
			})
		},
	}
}

// wholeCatalog returns the arguments for every minor, package, architecture and format.
func (b *bench) wholeCatalog() string {
	c, _, err := catalog.Load("")
	testenv.Check(b, err)
	args := []string{"--arch=amd64,arm64,ppc64le,s390x", "--package=" + strings.Join(c.SpecNames(), ","), testenv.RealPins,
		"--pin=kubernetes-containerd=2.1.9,kubernetes-runc=1.4.1"}
	for _, r := range c.VersionFiles {
		args = append(args, r.Minor.String())
	}
	return strings.Join(args, " ")
}

// damage flips one bit of a file, and keeps its size and time.
func (b *bench) damage(path string) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	testenv.Check(b, err)
	info, err := file.Stat()
	testenv.Check(b, err)

	var one [1]byte
	_, err = file.ReadAt(one[:], info.Size()/2)
	testenv.Check(b, err)
	_, err = file.WriteAt([]byte{one[0] ^ 1}, info.Size()/2)
	testenv.Check(b, err)

	testenv.Check(b, file.Close())
	testenv.Check(b, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func (b *bench) expectDamageNoticed(name string) {
	path := b.glob(name + "/out/kubelet*.deb")[0]
	sum, err := digest.File(path)
	testenv.Check(b, err)
	b.damage(path)
	b.damage(b.path(name + "/cache/sha256/" + sum.SHA256))
	if b.build(name, release, b.flat); !sum.Matches(path) {
		b.Fatalf("a rebuild left %s damaged", path)
	}

	fmt.Println("\nA rebuild noticed one flipped bit in an output and its cache entry, and put the package right.")
}

// measureScale builds one version and ten. Each has binaries with digests of their own, so that no work is shared.
func measureScale(b *bench) {
	const packages = " --package kubelet,kubeadm,kubectl"
	var versions []string
	for i := range 10 {
		v := fmt.Sprintf("%s+copy.%d", release, i)
		versions = append(versions, v)
		for _, name := range []string{"kubelet", "kubeadm", "kubectl"} {
			b.copyProgram(filepath.Join(b.flat, name), filepath.Join("mirror", testenv.Release{Kubernetes: v, Arch: "amd64"}.BinaryPath(name)), v)
		}
	}

	small, large := b.coldBuild("small", versions[0]+packages, "mirror"), b.coldBuild("large", strings.Join(versions, ",")+packages, "mirror")
	b.race(small, large)

	comparisonHeading(fmt.Sprintf("Six packages and sixty, %d jobs at a time", runtime.NumCPU()))
	compareTimes("a matrix ten times as large", large, "one version", small)
	compareSizes("its peak memory", median(large.peaks), "one version", median(small.peaks))
}
