package features

import (
	"os"
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestANodesOwnConfigurationWins(t *testing.T) {
	node.ForEach(t, aptAndDNF, func(t *testing.T, m node.Machine) {
		m.Install(m.Core(current)...)
		m.Join() // with the folder empty
		m.Run("rmdir /etc/kubernetes/kubelet.conf.d")
		m.RestartKubelet()

		// The runtime moves to a socket that only this node's file names.
		m.Write(ownConfig, configHeader+"containerRuntimeEndpoint: unix:///run/own.sock\n")
		m.Run(`printf '[grpc]\naddress = "/run/own.sock"\n' >>/etc/containerd/config.toml; systemctl restart containerd`)
		m.RestartKubelet()
		if socket := diagnose(t, m, "").CRISocket; socket.Value != "unix:///run/own.sock" || socket.From != ownConfig {
			t.Errorf("doctor names the socket %+v", socket)
		}

		m.Run("cp -r /etc/kubernetes/kubelet.conf.d /etc/own.d")
		m.Write(m.Settings, "KUBELET_EXTRA_ARGS=--config-dir /etc/own.d\n")
		m.RestartKubelet()
		testenv.Lacks(t, m.Run("kubelet_arguments"), "kubelet.conf.d")
		diagnose(t, m, "", "config-dir-unread")
	})
}

func TestTheFolderCountsFromTheFirstKubeletThatReadsIt(t *testing.T) {
	node.ForEach(t, aptOnly, func(t *testing.T, m node.Machine) {
		m.Write(ownConfig, configHeader+"healthzPort: 10249\n")
		m.Install(append(m.Core("1.29.4"), m.Package("cri-tools", current))...)
		m.Join()
		diagnose(t, m, "", "config-dir-unread")
		m.Install(m.Core("1.30.3")[:2]...)
		m.Run("systemctl restart kubelet")
		m.Await("curl -sf 127.0.0.1:10249/healthz")
	})
}

func TestTheWatchdog(t *testing.T) {
	const watchdog = "--set=watchdogSec=8"
	for version, safe := range map[string]bool{
		"1.31.14": false, "1.32.3": false, "1.32.13": true, "1.33.4": false, "1.34.0": false, "1.34.3": true, "1.35.0-alpha.1": false, "1.35.0": true,
	} {
		out := t.TempDir()
		testenv.Kubeparcel(t, "render", version, "--package=kubelet", "--format=deb", "--arch=amd64", watchdog, "--out", out).Expect(t, 0)
		versions, _ := os.ReadDir(out + "/kubelet")
		_, err := os.Stat(out + "/kubelet/" + versions[0].Name() + "/amd64/deb/files/usr/lib/systemd/system/kubelet.service.d/30-watchdog.conf")
		if safe != (err == nil) {
			t.Errorf("%s: safe is %t, and %v", version, safe, err)
		}
	}
	node.ForEach(t, aptOnly, func(_ *testing.T, m node.Machine) {
		m.Install(m.Core(current)...)
		m.Join()
		// Neither the kubelet from before the upgrade, which sends no pings, nor the new one is killed.
		const outlivesThePeriod = "pid=$(pid_of kubelet); sleep 10; test $(pid_of kubelet) = $pid"
		m.Install(m.Package("kubelet", current, watchdog, "--revision=2"))
		m.Run(outlivesThePeriod)
		m.RestartKubelet()
		m.Run(outlivesThePeriod + "; kill -STOP $pid")
		m.Await("journalctl -u kubelet | grep -q 'Watchdog timeout'")
	})
}
