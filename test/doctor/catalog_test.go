package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// --help leaves out the stable gates, but a running kubelet's metrics have all. A gate is locked if the other value is refused.
const readKubelet = `
start() { exec $kubelet --root-dir=/var/lib/kubelet/own --cert-dir=/run/own --cgroups-per-qos=false --enforce-node-allocatable= --fail-swap-on=false "$@"; }
gates() {
	start --read-only-port=10255 >/dev/null 2>&1 &
	until curl -sf 127.0.0.1:10255/metrics >/run/metrics; do kill -0 $!; sleep 0.2; done
	kill $!; wait $! || true
	sed -nE 's/^kubernetes_feature_enabled\{name="([^"]*)",stage="([^"]*)"\} (.)/\1 \3 \2/p' /run/metrics >/run/gates
	cut -d' ' -f1 /run/gates
}
locked() {
	grep -vE 'ALPHA|BETA' /run/gates | while read -r name on _; do
		$kubelet --feature-gates=$name=$((1 - on)) --max-open-files=-1 2>&1 | sed -n "s/.*feature is locked to \(true\|false\).*/$name=\1/p" || true
	done
}
`

// To add a minor, put its readFrom into versions/. This test then prints what its lists lack.
func TestTheCatalogsGatesAndValuesAreThoseOfTheRealKubelets(t *testing.T) {
	t.Parallel()
	c, _, err := catalog.Load("")
	testenv.Check(t, err)
	p := boot(t, node.APT, node.Options{})

	for _, versionFile := range c.VersionFiles {
		if versionFile.Kubelet.ReadFrom.IsZero() {
			continue
		}
		version, facts := versionFile.Kubelet.ReadFrom.Upstream(), c.Kubelet(versionFile.Minor)
		testenv.RealBinaries(t, version)
		functions := "kubelet=/mnt/work/kubernetes/" + version + "/kubelet" + readKubelet

		stillLocked := slices.DeleteFunc(facts.LockedGates, func(gate string) bool { return !slices.Contains(facts.Gates, strings.Split(gate, "=")[0]) })
		for i, listed := range [][]string{facts.Gates, stillLocked} {
			found := strings.Fields(p.Run(functions + []string{"gates", "locked"}[i]))
			if diff := cmp.Diff(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(found))); diff != "" {
				t.Errorf("kubelet %s (+) differs from the catalog (-):\n%s", version, diff)
			}
		}

		// Only values that are gone are tried. A cloud provider that still exists would ask its cloud.
		for _, value := range versionFile.Kubelet.RemovedValues {
			testenv.Contains(t, p.Try(functions+"start "+string(value)).Expect(t, 1).Stderr, "unknown cloud provider")
		}

		// doctor's questions must suit this minor's kubelet and kubeadm, and must start and write nothing.
		p.Run("rm -rf /var/lib/kubelet/*; ln -sf /mnt/work/kubernetes/" + version + "/{kubelet,kubeadm,crictl} /usr/bin")
		p.Write("/etc/systemd/system/kubelet.service", "[Service]\nExecStart=/usr/bin/kubelet --v=2 --hairpin-mode=neither\n")
		result := p.Try("systemctl daemon-reload; " + p.Kubeparcel() + " doctor")
		testenv.Lacks(t, result.Expect(t, 3, "sets --hairpin-mode in a way", "pause-image-differs").Output(), "not checked", "maxOpenFiles", "preflight-failed")
		p.Expect("ls /var/lib/kubelet /etc/kubernetes", "/var/lib/kubelet:")
	}
}
