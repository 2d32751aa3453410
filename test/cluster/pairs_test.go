package cluster

import (
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// compiled holds the release that ci/setup.sh compiles of each series in the catalog.
var compiled = map[string]string{"2.0": "2.0.14", "2.3": laterContainerd}

// The later minors with real binaries run whole clusters, in cluster_test.go. docs/reference/nodes.md lists the pairs.
func TestEachOlderMinorRunsAPodOnItsSeriesOfContainerd(t *testing.T) {
	t.Parallel()
	c, err := catalog.Choice{}.Load()
	testenv.Check(t, err)

	for _, kubernetes := range []string{"1.29.4", "1.30.3", "1.31.4", "1.32.3"} {
		t.Run(kubernetes, func(t *testing.T) {
			minor, _ := version.MinorOf(kubernetes)
			versionFile, err := c.VersionFile(minor)
			testenv.Check(t, err)
			its := compiled[versionFile.Companions["kubernetes-containerd"].Minor().String()]

			m := boot(t, node.APT, 0)
			m.Run("make_bare; allow_nesting")
			m.Install(append(m.kubernetes(kubernetes), m.runtime(its)...)...)
			m.joinWithPod()

			m.Expect("kubelet --version; crictl version 2>&1 | grep RuntimeVersion", "Kubernetes v"+kubernetes+"\nRuntimeVersion:  v"+its)
			m.Await("grep -q kubepods.slice /proc/$(crictl inspect --output go-template --template '{{.info.pid}}' $(crictl ps --quiet --name first))/cgroup")
		})
	}
}
