package official

import (
	"fmt"
	"strings"
	"sync"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

var arches = []string{"amd64", "arm64", "ppc64le", "s390x"}

const commit = "0123456789abcdef0123456789abcdef01234567"

// The recipes. No stand-in uses cgo, which the real kubelet, containerd and runc do.
var (
	// From hack/lib/version.sh.
	kubelet = recipe{
		module: "k8s.io/kubernetes", command: "k8s.io/kubernetes/cmd/kubelet", flags: []string{"-trimpath"}, linkerFlags: "-s -w",
		stamps: []string{
			"k8s.io/client-go/pkg/version.gitVersion=VERSION", "k8s.io/client-go/pkg/version.gitCommit=" + commit,
			"k8s.io/component-base/version.gitVersion=VERSION", "k8s.io/component-base/version.gitCommit=" + commit,
			"k8s.io/component-base/version.gitTreeState=clean", "k8s.io/component-base/version.gitMajor=1",
		},
	}

	// From hack/release.sh.
	crictl = recipe{
		module: "sigs.k8s.io/cri-tools", command: "sigs.k8s.io/cri-tools/cmd/crictl",
		stamps: []string{"sigs.k8s.io/cri-tools/pkg/version.Version=VERSION"},
	}

	// From .github/workflows/release.yaml.
	bridge = recipe{
		module: "github.com/containernetworking/plugins", command: "github.com/containernetworking/plugins/plugins/main/bridge",
		linkerFlags: "-extldflags -static",
		stamps:      []string{"github.com/containernetworking/plugins/pkg/utils/buildversion.BuildVersion=VERSION"},
	}

	// From the Makefile.
	containerd = recipe{
		module: "github.com/containerd/containerd/v2", command: "github.com/containerd/containerd/v2/cmd/containerd", linkerFlags: "-s -w",
		stamps: []string{
			"github.com/containerd/containerd/v2/version.Version=VERSION", "github.com/containerd/containerd/v2/version.Revision=" + commit,
			"github.com/containerd/containerd/v2/version.Package=github.com/containerd/containerd/v2",
		},
	}

	// From the Makefile and script/release_build.sh. The only stamp is the output of `git describe --long`.
	runc = recipe{
		module: "github.com/opencontainers/runc", command: "github.com/opencontainers/runc", flags: []string{"-trimpath"},
		linkerFlags: "-w -s -buildid=", pie: []string{"amd64", "arm64"},
		stamps: []string{"main.gitCommit=VERSION-0-g" + commit[:8]},
	}
)

// PublishCatalog publishes every version that the built-in catalog names.
func (s *Sites) PublishCatalog() *catalog.Catalog {
	c, err := catalog.Choice{}.Load()
	testenv.Check(s.t, err)

	for _, versionFile := range c.VersionFiles {
		of := func(name string) string { return versionFile.Companions[name].Upstream() }
		s.PublishKubernetes(versionFile.Patch.Upstream(), TestedWith{of("cri-tools"), of("kubernetes-cni"), string(versionFile.Pause)})
		s.PublishCRITools(of("cri-tools"))
		s.PublishCNI(of("kubernetes-cni"))
		s.PublishContainerd(of("kubernetes-containerd"))
		s.PublishRunc(of("kubernetes-runc"))
	}
	return c
}

// TestedWith is what a Kubernetes release states in build/dependencies.yaml.
type TestedWith struct{ CRITools, CNI, Pause string }

// PublishKubernetes publishes a release, and moves its markers to it.
func (s *Sites) PublishKubernetes(release string, with TestedWith) {
	for _, arch := range arches {
		for _, name := range []string{"kubelet", "kubeadm", "kubectl"} {
			// The three names are equally long, so one stand-in serves all. A build looks for the images' tags in kubeadm.
			program := derived(s.program(kubelet, release, arch), func(data string) string {
				return strings.ReplaceAll(data, "cmd/kubelet", "cmd/"+name) + etcdTag + coreDNSTag + pauseTag
			})
			s.publishSigned(fmt.Sprintf("%s/release/v%s/bin/linux/%s/%s", kubernetesHost, release, arch, name), program)
		}
	}

	v, err := version.Parse(release)
	testenv.Check(s.t, err)
	marker := "stable"
	if v.IsPreRelease() {
		marker = "latest"
	}
	s.Replace(fmt.Sprintf("%s/release/%s-%s.txt", kubernetesHost, marker, v.Minor()), "v"+release)
	s.Replace(fmt.Sprintf("%s/release/%s.txt", kubernetesHost, marker), "v"+release)

	list := "dependencies:\n"
	for _, entry := range [][2]string{{"cni", with.CNI}, {"crictl", with.CRITools}, {"registry.k8s.io/pause: dependents", with.Pause}} {
		if entry[1] != "" {
			list += fmt.Sprintf("  - name: %q\n    version: %s\n    refPaths:\n    - path: Makefile\n", entry[0], entry[1])
		}
	}
	s.Replace(fmt.Sprintf("%s/kubernetes/kubernetes/v%s/build/dependencies.yaml", gitHubRaw, release), list)
	s.Replace(fmt.Sprintf("%s/kubernetes/kubernetes/v%s/cmd/kubeadm/app/constants/constants.go", gitHubRaw, release), kubeadmConstants(v.Minor()))
}

// publishSigned adds what Kubernetes puts beside a file. Its checksum files have no name and no newline.
func (s *Sites) publishSigned(address string, file contents) {
	file = s.publish(address, file)
	s.publish(address+".sha256", sha256Line(file, ""))
	s.publish(address+".sha512", sha512Line(file, ""))

	pair := sync.OnceValues(func() (sig, cert string) {
		data, _ := file() // the request for the file itself reports an error
		return s.Authority.Signature(s.t, data)
	})
	s.publish(address+".sig", func() (string, error) { sig, _ := pair(); return sig, nil })
	s.publish(address+".cert", func() (string, error) { _, cert := pair(); return cert, nil })
}

func assets(repository, release string) string {
	return fmt.Sprintf("%s/%s/releases/download/v%s/", gitHubHost, repository, release)
}

// PublishCRITools publishes a release of crictl.
func (s *Sites) PublishCRITools(release string) {
	for _, arch := range arches {
		address := assets("kubernetes-sigs/cri-tools", release) + fmt.Sprintf("crictl-v%s-linux-%s.tar.gz", release, arch)
		archive := s.publish(address, tarball(member{"crictl", 0o755, s.program(crictl, release, arch)}))

		s.publish(address+".sha256", sha256Line(archive, "\n"))
		s.publish(address+".sha512", sha512Line(archive, "\n"))
	}
}

// PublishCNI publishes a release of the CNI plugins, with three of them.
func (s *Sites) PublishCNI(release string) {
	for _, arch := range arches {
		plugin, name := s.program(bridge, release, arch), fmt.Sprintf("cni-plugins-linux-%s-v%s.tgz", arch, release)
		address := assets("containernetworking/plugins", release) + name
		archive := s.publish(address, tarball(
			member{"./", 0o755, nil}, member{"./bridge", 0o755, plugin}, member{"./README.md", 0o644, text("# Plugins\n")},
			member{"./host-local", 0o755, plugin}, member{"./LICENSE", 0o644, text("Apache License\n")}, member{"./loopback", 0o755, plugin}))

		s.publish(address+".sha256", sha256Line(archive, "  "+name+"\n"))
		s.publish(address+".sha512", sha512Line(archive, "  "+name+"\n"))
	}
}

// PublishContainerd publishes the static archives of a release.
func (s *Sites) PublishContainerd(release string) {
	for _, arch := range arches {
		members := []member{{"bin/", 0o755, nil}}
		for _, program := range []string{"containerd-stress", "ctr", "containerd-shim-runc-v2", "containerd"} {
			members = append(members, member{"bin/" + program, 0o755, s.program(containerd, release, arch)})
		}

		name := fmt.Sprintf("containerd-static-%s-linux-%s.tar.gz", release, arch)
		address := assets("containerd/containerd", release) + name
		s.publish(address+".sha256sum", sha256Line(s.publish(address, tarball(members...)), "  "+name+"\n"))
	}
}

// PublishRunc publishes a release. One clear-signed list covers its programs and its source.
func (s *Sites) PublishRunc(release string) {
	folder := assets("opencontainers/runc", release)

	var lines []contents
	for _, arch := range arches {
		lines = append(lines, sha256Line(s.publish(folder+"runc."+arch, s.program(runc, release, arch)), "  runc."+arch+"\n"))
	}
	for _, other := range []string{"runc.armhf", "runc.riscv64", "runc.tar.xz"} {
		lines = append(lines, sha256Line(text(other), "  "+other+"\n"))
	}
	s.publish(folder+"runc.sha256sum", clearSigned(lines))
}
