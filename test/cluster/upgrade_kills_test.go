package cluster

import (
	"fmt"
	"strings"

	"github.com/kubeparcel/kubeparcel/test/testenv"
)

var upgradeSteps = []string{"download", "kubeadm", "install-kubeadm", "check", "drain", "install-kubelet", "switch-repository", "restart", "await-ready", "uncordon"}

// A kill ends the upgrade and every program that it has started, as a power cut would.
// systemctl is slow to start on a busy machine, so the shell first stops the upgrade where it is.
const killAt = `unit=upgrade-$RANDOM
pattern='%s'
{
	systemd-run --quiet --scope --unit=$unit %s upgrade 1.34 --yes%s 2>&1 &
	echo $! >/run/$unit.pid
	wait $! || echo "status $?"
} | while read -r line; do
	echo "$line"
	if [[ $line =~ $pattern ]]; then
		read -r pid </run/$unit.pid
		kill -STOP "$pid" || true
		systemctl kill --signal=KILL $unit.scope || true
	fi
done
`

// killUpgrade starts an upgrade, and kills it at the first line of its output that matches the pattern.
func (m machine) killUpgrade(pattern, flags string) {
	m.t.Helper()
	m.TryLong(fmt.Sprintf(killAt, pattern, m.Kubeparcel(), flags)).Expect(m.t, 0, "status 137")
}

// afterStep matches the start of any later step, since a run leaves out those that are done.
func afterStep(i int) string { return "^step .*, (" + strings.Join(upgradeSteps[i+1:], "|") + "):" }

func (c *cluster) upgradeUnderKills(m machine) {
	m.takeCredentialsOf(c.first, "/root/.kube/config")
	c.runPodOn(m)

	for i, step := range upgradeSteps[:len(upgradeSteps)-1] {
		if step == "install-kubelet" { // first in the middle of the package manager's work
			// A kill between the package's files and the database leaves this. A real one seldom hits that moment.
			m.Run("rm /usr/bin/kubelet; cp /mnt/work/kubernetes/" + current + "/kubelet /usr/bin")
			m.killUpgrade("^(Unpacking|Cleanup +:) kubelet", "")
		}
		m.killUpgrade(afterStep(i), "")
		m.AwaitKubelet()

		// No kill leaves the way open for a kubelet that comes before the drain.
		if step == "kubeadm" || step == "check" {
			testenv.Contains(c.t, m.Run("! grep v1.34 "+m.repositoryFiles()+"; kubelet --version"), previous)
		}
	}

	m.upgrade("1.34 --yes").Expect(c.t, 0, "is Ready at "+current)
	c.first.Expect(podsOn(m), "")
	c.expectUpgraded(m)
}

// The cluster's only API server is on this machine, so each run depends on what the one before has left.
func (c *cluster) upgradeLoneControlPlaneUnderKills(m machine) {
	const upgradedPods = "grep -l :v" + current + " /etc/kubernetes/manifests/* | wc -l"

	m.killUpgrade("Component .kube-apiserver. upgraded", kubeadmFlags)
	m.Expect("grep -c :v"+previous+" /etc/kubernetes/manifests/kube-scheduler.yaml", "1")

	for i := 1; i < len(upgradeSteps)-1; i++ {
		m.AwaitKubelet()
		m.killUpgrade(afterStep(i), kubeadmFlags)
		m.Expect(upgradedPods, "3")

		if upgradeSteps[i] == "restart" { // the new kubelet replaces the static pods
			m.Await(hasNewAPIServer + "\nkubectl --kubeconfig /etc/kubernetes/kubelet.conf get node " + m.Node.Name)
		}
	}

	m.upgrade("1.34 --yes"+kubeadmFlags).Expect(c.t, 0, m.Node.Name+" is Ready at "+current)
	c.expectUpgraded(m)
}
