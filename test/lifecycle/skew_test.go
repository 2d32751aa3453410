package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const apiserverManifest = "/etc/kubernetes/manifests/kube-apiserver.yaml"

// writeControlPlane has kubeadm write the API server's manifest, and then names an image in it.
func writeControlPlane(m node.Machine, image string) {
	m.Run("kubeadm init phase control-plane apiserver --config /root/kubeadm.yaml; sed -i 's|image: .*|image: " + image + "|' " + apiserverManifest)
}

func TestSkewAgainstTheControlPlaneIsRefused(t *testing.T) {
	node.ForEach(t, aptAndBothDNFs, func(t *testing.T, m node.Machine) {
		pid := joined(m, previous)
		writeControlPlane(m, "registry.invalid/kube-apiserver:v1.33.4")
		const state = "cksum /usr/bin/kube{let,adm} /usr/lib/systemd/system/kubelet.service{,.d/*}; pid_of kubelet; systemctl is-enabled kubelet"
		before := m.Run(state)
		refusals := [][]string{
			{m.Package("kubelet", current), "kubelet 1.34 is newer than", "from 1.34 to 1.37", "run kubeadm upgrade first"},
			{m.Package("kubeadm", next), "kubeadm 1.35 would skip a minor", "Install kubeadm 1.34"},
			{m.Package("kubelet", "1.29.4"), "kubelet 1.29 is too old", "from 1.29 to 1.32", "Install kubelet 1.33"},
		}
		for _, refusal := range refusals {
			result := m.TryInstall(refusal[0])
			if result.Status == 0 {
				t.Fatalf("%s was installed", refusal[0])
			}
			testenv.Contains(t, result.Output(), append(refusal[1:], "refused: ", "is at 1.33", "create /etc/kubernetes/allow-version-skew")...)
			m.Expect(state, before)
		}
		m.Write("/etc/kubernetes/allow-version-skew", "")
		for _, refusal := range refusals {
			testenv.Contains(t, m.Install(refusal[0]), "warning: "+refusal[1])
		}
		m.Expect("pid_of kubelet", pid)
	})
}

func TestWhatPolicyAllowsIsNeverRefused(t *testing.T) {
	node.ForEach(t, aptAndDNF, func(t *testing.T, m node.Machine) {
		// A manifest alone does not make a joined node.
		m.Write(apiserverManifest, "    image: registry.invalid/kube-apiserver:v1.29.0\n")
		testenv.Lacks(t, m.Install(m.Core(next)...), "warning: kube")
		m.Run("rm " + apiserverManifest)
		m.Install(m.Core(previous)[:2]...)
		m.Join()

		writeControlPlane(m, "registry.invalid/kube-apiserver:v1.33.4")
		testenv.Lacks(t, m.Install(m.Package("kubeadm", current)), "kubeadm: warning")
		m.Run("sed -i s/v1.33.4/v1.34.3/ " + apiserverManifest)
		output := m.Install(m.Package("kubelet", current))
		testenv.Contains(t, output, "changes from 1.33 to 1.34. Drain this node")
		testenv.Lacks(t, output, "cannot manage")

		// Rolling kubeadm back is allowed, and leaves it behind both others.
		testenv.Contains(t, m.Install(m.Package("kubeadm", previous)), "kubeadm 1.33 is older than", "kubeadm 1.33 cannot manage kubelet 1.34")
		testenv.Contains(t, m.Reinstall(m.Package("kubelet", current)), "kubeadm 1.33 cannot manage kubelet 1.34")
		testenv.Lacks(t, m.Install(m.Package("kubelet", previous)), "cannot manage")

		// Both in one transaction: whatever the order, only the end counts.
		testenv.Lacks(t, m.Install(m.Core(current)[:2]...), "cannot manage")
		testenv.Lacks(t, m.Install(m.Core(previous)[:2]...), "cannot manage")

		m.Run("head -c 3000 /bin/bash >" + apiserverManifest)
		testenv.Contains(t, m.Install(m.Package("kubelet", "1.29.4")), "cannot tell the control plane's version")
	})
}

func TestDroppedFlagsAndCgroupV1AreWarnedOf(t *testing.T) {
	node.ForEach(t, aptAndDNF, func(t *testing.T, m node.Machine) {
		joined(m, current)
		m.Write(m.Settings, "# --cloud-config\r\nKUBELET_EXTRA_ARGS='--container-runtime-endpoint=x \\\r\n  --keep_terminated-pod-volumes true'\r\n")
		const files = "cksum /var/lib/kubelet/{kubeadm-flags.env,config.yaml} /etc/*/kubelet"
		before := m.Run(files)
		output := m.Install(m.Package("kubelet", next))
		testenv.Contains(t, output, "/var/lib/kubelet/kubeadm-flags.env sets --pod-infra-container-image, which kubelet 1.35 does not have",
			m.Settings+" sets --keep-terminated-pod-volumes")
		testenv.Lacks(t, output, "--cloud-config", "--container-runtime")
		m.Expect(files, before)

		const warning = "this node uses cgroup v1"
		onV1 := m.Run("stat -f -c %T /sys/fs/cgroup") != "cgroup2fs"
		if strings.Contains(output, warning) != onV1 {
			t.Errorf("on cgroup v1: %t\n%s", onV1, output)
		}
		m.Run("echo 'failCgroupV1: false' >>/var/lib/kubelet/config.yaml")
		testenv.Lacks(t, m.Reinstall(m.Package("kubelet", next)), warning)
		testenv.Lacks(t, m.Install(m.Package("kubelet", current)), warning)
	})
}

// guardRig puts the rendered scripts of every minor on a node that counts as joined.
func guardRig(t *testing.T) (*node.Node, *catalog.Catalog) {
	t.Helper()
	c, _, err := catalog.Load("")
	testenv.Check(t, err)
	rendered := t.TempDir()
	for _, versionFile := range c.VersionFiles {
		testenv.Kubeparcel(t, "render", versionFile.Minor.String()+".0", "--package=kubelet,kubeadm", "--arch=amd64", "--out", rendered).Expect(t, 0)
	}
	n := node.Boot(t, node.Options{Mounts: map[string]string{"rendered": rendered}})
	n.Write("/etc/kubernetes/kubelet.conf", "")
	n.Write(apiserverManifest, "")
	return n, c
}

// verdict is a shell command that prints what both formats' scripts say, the DEB's under dash and the RPM's under bash.
func verdict(component skew.Component, minor version.Minor) string {
	return fmt.Sprintf(`for call in "dash deb install" "bash rpm 1"; do set -- $call
		if said=$($1 /mnt/rendered/%s/%s.0/amd64/$2/scripts/preinstall.sh $3 2>&1); then echo "${said:+warned}passed"; else echo refused; fi
	done | uniq`+"\n", component, minor)
}

func TestTheScriptsAgreeWithTheSkewCommandForEveryPair(t *testing.T) {
	t.Parallel()
	n, c := guardRig(t)
	for plane := (version.Minor{Major: 1, Number: 26}); plane.Number <= 42; plane = plane.Add(1) {
		n.Write(apiserverManifest, fmt.Sprintf("    image: registry.invalid/kube-apiserver:v%s.1\n", plane))
		var script string
		var want []string
		for _, versionFile := range c.VersionFiles {
			for _, component := range []skew.Component{skew.Kubelet, skew.Kubeadm} {
				script += verdict(component, versionFile.Minor)
				judged := c.Skew.Judge([]skew.Instance{{Component: component, Minor: versionFile.Minor}, {Component: skew.APIServer, Minor: plane}})
				switch {
				case judged[0].OK:
					want = append(want, "passed")
				case component == skew.Kubeadm && versionFile.Minor.Compare(plane) < 0: // an old kubeadm breaks nothing until it is run
					want = append(want, "warnedpassed")
				default:
					want = append(want, "refused")
				}
			}
		}
		n.Expect(script, strings.Join(want, "\n"))
	}
}

func TestImageTagsAreReadOrCalledUnreadable(t *testing.T) {
	t.Parallel()
	n, _ := guardRig(t)
	sum := "@sha256:" + strings.Repeat("1", 64)
	for line, want := range map[string]string{
		"    image: registry.invalid:5000/a/kube-apiserver:v1.33.4" + sum:       "refused",
		"  - image: \"registry.invalid/kube-apiserver-amd64:v1.33.4-eks-1\"\r":  "refused",
		"    image: 'kube-apiserver:1.33.4_vmware.1' # pinned":                  "refused",
		`      "image": "registry.invalid/kube-apiserver:v1.33.0-rc.1",`:        "refused",
		"    image: v1.33.invalid:1/kube-apiserver:v1.34.3\n    image: a:1.2":   "passed",
		"    # image: a/kube-apiserver:v1.33.4\n    image: kube-apiserver:1.34": "passed",
		"    image: registry.invalid:5000/kube-apiserver" + sum:                 "warnedpassed",
		"    image: registry.invalid/kube-apiserver:latest":                     "warnedpassed",
		"    image: registry.invalid/kube-apiserver:2026.10.1":                  "warnedpassed",
		"    image: registry.invalid/kube-apiserver/sidecar:v1.2.0":             "warnedpassed",
		"    image: a/kube-apiserver:v1.33.4\n    image: kube-apiserver:1.34":   "warnedpassed",
		"": "warnedpassed",
	} {
		n.Write(apiserverManifest, line+"\n")
		if got := n.Run(verdict(skew.Kubelet, version.Minor{Major: 1, Number: 34})); got != want {
			t.Errorf("%q: %s, want %s", line, got, want)
		}
	}
}
