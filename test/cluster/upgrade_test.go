package cluster

import (
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const upgradePage = "docs/upgrade-a-node.md"

// The test's etcd is of neither minor. Its cluster has no CoreDNS, and its workers no image for kubeadm's health check.
const kubeadmFlags = " -- --etcd-upgrade=false --ignore-preflight-errors=CreateJob,CoreDNSUnsupportedPlugins,CoreDNSMigration"

func TestAClusterGoesToTheNextMinorByOneCommand(t *testing.T) {
	t.Parallel()

	t.Run("from an apt control plane", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t, node.APT, openly)
		killed, byHand, byAnsible := c.addWorker(node.DNF, behindALogin), c.addWorker(node.Zypper, behindALogin), c.addUpstreamWorker(node.APT)

		c.first.upgrade("1.35 --yes").Expect(t, 1, "cannot skip a minor; run kubeparcel upgrade 1.34 first")
		byHand.upgrade("1.34 --yes").Expect(t, 1, "upgrade every control plane to 1.34 before")
		nextMinorsLinesAreSafe(c.first)
		nextMinorsLinesAreSafe(killed)
		nothingChangesBeforeKubeadmHasSucceeded(c.first)

		c.upgradeLoneControlPlaneUnderKills(c.first)
		c.first.upgrade("1.33 --yes").Expect(t, 1, "never goes back")
		c.upgradeUnderKills(killed)
		c.upgradeWithoutCredentials(byHand)
		c.upgradeByAnsible(byAnsible)
	})

	t.Run("from a dnf control plane", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t, node.DNF, onDisk)
		second, killed, outOfOrder := c.addControlPlane(node.APT, onDisk), c.addWorker(node.APT, behindALogin), c.addUpstreamWorker(node.DNF5)

		c.upgradeControlPlane(c.first, "first control plane", "apply")
		killed.upgrade("1.34 --yes").Expect(t, 1, "the control plane "+second.Address+":6443 is at "+previous)

		c.upgradeControlPlane(second, "further control plane", "node")
		c.upgradeUnderKills(killed)
		c.upgradeAfterAnEarlyKubelet(outOfOrder)
	})
}

func (m machine) upgrade(arguments string) testenv.Result {
	m.t.Helper()
	return m.TryLong(m.Kubeparcel() + " upgrade " + arguments)
}

func (m machine) routineUpgrade() string {
	return map[string]string{"deb": "apt-get update; apt-get upgrade --yes", "rpm": "dnf upgrade --assumeyes --refresh"}[m.Format]
}

func nextMinorsLinesAreSafe(m machine) {
	before := m.settings()
	lines := testenv.Kubeparcel(m.t, "repo", "config", published(m.t, current, m.Format), "--url", m.Serve(bothMinors(m.t, m.Format)), "--manager", m.Manager.Name)
	m.Try(lines.Expect(m.t, 0).Stdout).Expect(m.t, 0, "run: kubeparcel upgrade 1.34")
	m.Run(m.routineUpgrade())
	m.expectSettings(before)

	// A node whose repository was changed by hand is named, and mended by the fix as printed.
	m.Run("sed -i s,/v1.33/,/v1.34/, " + m.repositoryFiles())
	_, fix, _ := strings.Cut(m.Try(m.Kubeparcel()+" doctor").Expect(m.t, 3, "repository-other-minor").Stdout, "in its addresses.\n")
	commands, _, _ := strings.Cut(fix, "\n\n")
	m.Run(commands + "\n" + m.routineUpgrade() + "\nrm -f /etc/apt/sources.list.d/*.bak /etc/yum.repos.d/*.bak")
	m.expectSettings(before)
}

func nothingChangesBeforeKubeadmHasSucceeded(m machine) {
	t, before := m.t, m.settings()

	m.upgrade("1.34 --dry-run").Expect(t, 0, "upgrade apply", "kubelet: from "+previous+"-1 to "+current+"-1", "kubernetes-containerd: from "+containerd)
	m.upgrade("1.34").Expect(t, 1, "Go on? [y/N]", "nothing was changed")
	m.upgrade("1.34.1 --yes").Expect(t, 1, "has no kubeadm and kubelet of 1.34.1; choose among "+current)

	m.Run("echo KUBELET_EXTRA_ARGS=--register-schedulable=true >" + m.Settings)
	m.upgrade("1.34 --yes").Expect(t, 3, "flag-dropped", "--register-schedulable")
	m.Run("echo KUBELET_EXTRA_ARGS= >" + m.Settings)

	m.upgrade("1.34 --yes").Expect(t, 1, "cannot get registry.invalid/kube-apiserver:v"+current)
	m.Run("import_control_plane " + current)
	m.upgrade("1.34 --yes -- --patches /absent --skip-phases absent").Expect(t, 1, "the step kubeadm", "has not changed the node's packages")
	m.expectSettings(before)
}

func (c *cluster) upgradeControlPlane(m machine, role, verb string) {
	m.Run("import_control_plane " + current)
	m.upgrade("1.34 --yes"+kubeadmFlags).Expect(c.t, 0, "a "+role, "kubeadm's upgrade "+verb, "drained", m.Node.Name+" is Ready at "+current)

	m.Expect("grep -l :v"+current+" /etc/kubernetes/manifests/* | wc -l", "3")
	c.expectUpgraded(m)
}

func (c *cluster) upgradeWithoutCredentials(m machine) {
	drain, uncordon := "kubectl drain "+m.Node.Name+" --ignore-daemonsets", "kubectl uncordon "+m.Node.Name
	c.runPodOn(m)

	m.upgrade(earlierPatch+" --yes").Expect(c.t, 3, drain)
	c.first.Run("kubectl cordon " + m.Node.Name)
	m.upgrade(earlierPatch+" --yes").Expect(c.t, 3, "still runs default/")
	m.Expect("kubelet --version", "Kubernetes v"+previous)

	c.first.Run(drain)
	m.upgrade(earlierPatch+" --yes").Expect(c.t, 0, "is Ready at "+earlierPatch, uncordon)

	// A patch, with credentials now. The cordon is not the upgrade's own, and stays.
	m.takeCredentialsOf(c.first, "/root/other.conf")
	m.upgrade("1.34 --yes --kubeconfig /root/other.conf").Expect(c.t, 0, "from "+earlierPatch+" to "+current, uncordon)
	c.first.Run(uncordon)
	c.expectUpgraded(m)
}

// The worker stands in for the machine that runs Ansible too. Only the playbook's own kubectl has credentials.
func (c *cluster) upgradeByAnsible(m machine) {
	c.runPodOn(m)
	m.takeCredentialsOf(c.first, "/root/controller.conf")
	m.Write("/usr/local/bin/kubectl", "#!/bin/sh\nexec /mnt/work/kubernetes/"+current+`/kubectl --kubeconfig /root/controller.conf "$@"`)
	m.Write("/root/inventory", "[control_planes]\n[workers]\nworker ansible_connection=local\n")
	m.Write("/root/upgrade.yml", testenv.CodeBlock(c.t, upgradePage, "serial: 1"))
	m.Run("chmod +x /usr/local/bin/kubectl; ln -s " + m.Kubeparcel() + " /usr/local/bin")

	const play = "LC_ALL=C.UTF-8 ansible-playbook --inventory /root/inventory /root/upgrade.yml"
	m.TryLong(play).Expect(c.t, 0, "changed=4")
	m.TryLong(play).Expect(c.t, 0, "changed=0")
	c.first.Expect(podsOn(m), "")
	c.expectUpgraded(m)
}

// Someone has changed the repository and installed the next kubelet, before kubeadm has run.
func (c *cluster) upgradeAfterAnEarlyKubelet(m machine) {
	m.Run("sed -i s,/v1.33/,/v1.34/, " + m.repositoryFiles() + "; dnf versionlock delete kubelet")
	m.Run("dnf install --assumeyes --setopt=disable_excludes=* kubelet-" + current + "; dnf versionlock add kubelet")
	m.Try(m.Kubeparcel()+" doctor").Expect(c.t, 3, "restart-due", "This does both: kubeparcel upgrade 1.34")

	m.takeCredentialsOf(c.first, "/root/.kube/config")
	m.Run("ln -s /mnt/work/kubernetes/" + current + "/kubectl /usr/local/bin")
	m.upgrade("1.34 --yes").Expect(c.t, 0, "kubeadm's upgrade node", "drained")
	c.expectUpgraded(m)
}
