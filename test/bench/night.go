package main

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/build/buildtest"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const (
	nightsMinors  = 4
	nightsPatches = 3 // of each minor, which the rings hold
)

const nightsSettings = `schema: 2
origin: Benchmark
maintainer: Benchmark <benchmark@example.org>
minors: [%s]
arches: [amd64, arm64, ppc64le, s390x]
sources: [%s]
rings:
  - {name: staging, repo: %s}
  - {name: production, repo: %s}
%s`

// measureNight runs `release` when both rings have all that a mirror on loopback offers.
// Each run starts without a cache, as on a new CI runner.
func measureNight(b *bench) {
	authority := testenv.NewAuthority(b)
	minors, versions := b.fillMirror(authority)

	mirror := &watchedMirror{dir: b.path("mirror")}
	testenv.WriteFiles(b, b.dir, "team/kubeparcel.yaml",
		fmt.Sprintf(nightsSettings, strings.Join(minors, ", "), testenv.Serve(b, mirror), b.path("staging"), b.path("production"), authority.Settings()))
	b.kubeparcel("key generate --out key.asc --name Benchmark --email benchmark@example.org")

	const command = "release --catalog team --key key.asc --cache-dir cache"
	b.kubeparcel(command, versions...)
	published := testenv.ReadFile(b, b.dir, "production/index.json")
	mirror.isWatching.Store(true)

	night := &contender{prepare: func() { b.remove("cache") }, run: func() { b.kubeparcel(command) }}
	b.race(night)
	if testenv.ReadFile(b, b.dir, "production/index.json") != published {
		b.Fatalf("the night had something to publish")
	}

	held := len(b.glob("production/stable/*/deb/pool/*.deb", "production/stable/*/rpm/*/*.rpm"))
	heading(fmt.Sprintf("A night of `release` with nothing new: %d minors, four architectures, and two rings of %d package files", nightsMinors, held),
		"Time", "Processor time", "Binaries downloaded, in all rounds", "Asked for and left unread")
	row(night.String(), spread(night.processor), fmt.Sprint(mirror.downloads.Load()), fmt.Sprint(mirror.probes.Load()))
}

// watchedMirror serves a folder, and counts the requests for binaries once it is watching.
type watchedMirror struct {
	dir               string
	isWatching        atomic.Bool
	downloads, probes atomic.Int64
}

// A night learns that a companion's version exists by asking for its archive, and hanging up after the headers.
// So the mirror holds the contents back for a while. Only a client that waits for them is downloading.
func (m *watchedMirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	file := filepath.Join(m.dir, path.Clean(r.URL.Path))
	contents, err := os.ReadFile(file)
	if err != nil || !m.isWatching.Load() || !holdsBinaries(file) {
		http.ServeFile(w, r, file)
		return
	}

	_ = http.NewResponseController(w).Flush()
	select {
	case <-r.Context().Done():
		m.probes.Add(1)
	case <-time.After(10 * time.Second):
		m.downloads.Add(1)
		_, _ = w.Write(contents)
	}
}

// holdsBinaries tells a program or an archive from a marker, a checksum or a signature.
func holdsBinaries(file string) bool {
	return path.Ext(file) == "" || path.Ext(file) == ".gz" || path.Ext(file) == ".tgz"
}

// fillMirror writes signed stand-ins for the newest patches of several minors, from the measured one on, and their markers.
func (b *bench) fillMirror(authority *testenv.Authority) (minors, versions []string) {
	c, _, err := catalog.Load("")
	testenv.Check(b, err)

	first := slices.IndexFunc(c.VersionFiles, func(r *catalog.VersionFile) bool { return r.Minor.String() == measuredMinor })
	for _, r := range c.VersionFiles[first:][:nightsMinors] {
		minors = append(minors, r.Minor.String())
		testenv.WriteFiles(b, b.dir, "mirror/release/stable-"+r.Minor.String()+".txt", r.Patch.Upstream())

		for age := range nightsPatches {
			v := r.Minor.Release(r.Patch.Patch() - age).String()
			versions = append(versions, v)

			for _, arch := range platform.Arches() {
				own, plain := buildtest.Program(arch, v), buildtest.Program(arch, "")
				flat := testenv.WriteFiles(b, b.path("flat"), "kubelet", own, "kubeadm", own, "kubectl", own, "crictl", plain, "cni/loopback", plain)
				upstream := testenv.Release{Kubernetes: v, CRITools: r.Companions["cri-tools"].String(), CNI: r.Companions["kubernetes-cni"].String(), Arch: string(arch)}
				authority.SignMirror(b, testenv.WriteMirror(b, b.path("mirror"), flat, upstream), upstream)
			}
		}
	}
	return minors, versions
}
