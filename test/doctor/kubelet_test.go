package doctor

import (
	"path"
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// Prints a sum of every file that doctor could be thought to touch. The kubelet's own state changes by itself.
const nodeFiles = "find /etc /root /opt /var/lib/kubelet/{pki,*.yaml,*.env} /var/lib/dpkg /var/lib/rpm -type f -printf '%p %s %T@\n' | cksum"

func TestTheCommonestFaultsAreNamedAndMended(t *testing.T) {
	p := joined(t, node.APT, ourPackages)
	p.expectHealthy()

	p.cure(
		illness{cause: "systemctl stop containerd; systemctl restart kubelet", finds: "runtime-stopped[kubelet-failing]", says: []string{"Severity: critical", "1 finding"}},
		illness{
			cause: p.withFlags(`"--v=2 --max-pod=50 --feature-gates=PodDisruptionConditions=true"`),
			finds: "flag-unknown[kubelet-failing] feature-gate-refused", says: []string{p.Settings + " sets --max-pod,"},
			after: "kubelet_arguments | grep -e '--v=2 --max-pods=50'",
		},
	)

	asInTheManual := func(marker string) testenv.Result {
		return p.Try("PATH=$PATH:" + path.Dir(p.Kubeparcel()) + "\n" + testenv.CodeBlock(t, "docs/mend-a-node.md", marker))
	}
	asInTheManual("kubeparcel doctor\n").Expect(t, 0, "0 findings")
	asInTheManual("--target").Expect(t, 3, "control-plane-behind")
	p.Run("mkdir /mnt/image; mount --rbind / /mnt/image; mount --make-rslave /mnt/image")
	asInTheManual("--root").Expect(t, 0, "not a running system")
	asInTheManual("--probe").Expect(t, 0, "has started a sandbox")
	p.Expect("ctr -n k8s.io containers list --quiet", "")
	p.monitor().Expect(t, 0, "true")

	p.Run("systemctl stop kubelet")
	before := p.Run(nodeFiles)
	p.await("", "kubelet-stopped")
	p.Expect(nodeFiles, before)
	p.monitor().Expect(t, 1, "false")
}

// monitor runs the manual's line for monitoring. The node has no jq, so this machine's reads the node's report.
func (p patient) monitor() testenv.Result {
	testenv.Tool(p.t, "jq")
	dir := testenv.WriteFiles(p.t, p.t.TempDir(), "report.json", p.Try(p.Kubeparcel()+" doctor --json").Stdout)

	return testenv.Shell(p.t, dir, "kubeparcel() { cat report.json; }\n"+testenv.CodeBlock(p.t, "docs/mend-a-node.md", "| jq"))
}

func TestAKubeletThatDoesNotRunIsBroughtBack(t *testing.T) {
	p := joined(t, node.APT, ourPackages)
	p.Offer(ourPackages(p.Machine)...)

	p.cure(
		illness{cause: "systemctl stop kubelet", finds: "kubelet-stopped"},
		illness{cause: "systemctl mask --now kubelet", finds: "kubelet-stopped kubelet-disabled", says: []string{"is masked"}},
		illness{cause: "kill -STOP $(pid_of kubelet)", finds: "kubelet-unhealthy", says: []string{"no answer within 5s"}},
		illness{cause: "apt-mark hold kubelet; rm /usr/bin/kubelet; systemctl restart kubelet", finds: "kubelet-missing[kubelet-failing]"},
		illness{
			cause: "mv " + kubeadmConfig + " /root; systemctl restart kubelet; mv /usr/bin/kubeadm /root",
			finds: "config-missing[kubelet-failing]", byHand: "mv /root/config.yaml " + kubeadmConfig + "; mv /root/kubeadm /usr/bin",
		},
		illness{
			cause: "mv /etc/kubernetes/kubelet.conf /root; systemctl restart kubelet",
			finds: "kubeconfig-missing[kubelet-failing]", byHand: "mv /root/kubelet.conf /etc/kubernetes; systemctl restart kubelet",
		},
		illness{
			cause: "systemctl stop kubelet; echo '{' >/var/lib/kubelet/cpu_manager_state; systemctl start kubelet",
			finds: "checkpoint-invalid[kubelet-failing]",
		},
		illness{
			cause: withFile("/etc/systemd/system/other.service", "[Unit]\nBefore=kubelet.service\n[Service]\nExecStart=busybox httpd -f -p 10250") +
				"; systemctl stop kubelet; systemctl start other kubelet",
			finds: "port-in-use[kubelet-failing]", says: []string{"other.service"},
		},
		// No check knows this cause. The unit gives up, too.
		illness{
			cause: "echo nonsense >/etc/own.crt\n" + withFile(dropIns+"/once.conf", "[Service]\nRestart=no") + "\n" + p.withFlags("--client-ca-file=/etc/own.crt"),
			finds: "kubelet-failing", says: []string{"is not started again", "Its last message: ", "/etc/own.crt"},
			byHand: "rm " + dropIns + "/once.conf; systemctl daemon-reload\n" + p.withFlags(""),
		},
		// The disk of /var/lib/kubelet is not mounted, and the kubelet rests.
		illness{
			cause: "systemctl stop kubelet; move_to_late_disk /var/lib/kubelet; umount /data; echo '/spare-disk /data none bind,nofail' >>/etc/fstab; systemctl start kubelet",
			finds: "config-missing[kubelet-failing]", says: []string{"/var/lib/kubelet is a link that leads nowhere"},
		},
	)
}

func TestAnotherToolsUnitAndProgramAreFound(t *testing.T) {
	p := joined(t, node.DNF, ourPackages)
	p.Offer(ourPackages(p.Machine)...)
	p.Run("cp /usr/bin/kubelet /usr/local/bin")
	const command = "ExecStart=/usr/local/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS"

	p.cure(
		illness{
			cause: withFile("/etc/systemd/system/kubelet.service", "[Service]\n"+command+"\n[Install]\nWantedBy=multi-user.target") + "; systemctl reenable kubelet",
			finds: "unit-not-packaged", says: []string{"Severity: warning"}, after: "test -e /etc/systemd/system/multi-user.target.wants/kubelet.service",
		},
		illness{cause: withFile(dropIns+"/own.conf", "[Service]\nExecStart=\n"+command), finds: "program-not-packaged", after: "test $(program_of kubelet) = /usr/bin/kubelet"},
		illness{
			cause: "rm /usr/local/bin/kubelet\n" + withFile(dropIns+"/own.conf", "[Service]\nExecStart=\n"+command),
			finds: "program-not-packaged[kubelet-failing]", says: []string{"That program is missing"},
		},
		illness{cause: "rm " + dropIns + "/own.conf", finds: "reload-due"},
		illness{
			cause: "rm /usr/bin/kubelet; cp /mnt/work/kubernetes/1.34.0/kubelet /usr/bin", finds: "program-not-packaged restart-due",
			says: []string{"is kubelet 1.34.0, but its package is kubelet 1.34.3-1"},
		},
	)
}

func TestSettingsThatTheKubeletRefusesAreFound(t *testing.T) {
	p := joined(t, node.APT, ourPackages)
	const secret = "hunter2hunter2"
	failing := func(id string) string { return id + "[kubelet-failing]" }

	p.cure(
		illness{cause: p.withFlags("--no-such-thing yes --nor_this"), finds: failing("flag-unknown") + " flag-unknown"},
		illness{cause: p.withFlags("--container-runtime=remote"), finds: failing("flag-dropped")},
		illness{cause: p.withFlags("--max-pods=many"), finds: failing("flag-invalid"), says: []string{p.Settings + " sets --max-pods"}},
		illness{cause: p.withFlags("--node-labels=node-role.kubernetes.io/worker="), finds: failing("flag-invalid"), says: []string{"sets --node-labels"}},
		illness{cause: p.withFlags("--cloud-provider aws"), finds: failing("flag-value-dropped"), after: "kubelet_arguments | grep cloud-provider=external"},
		illness{
			cause: p.withFlags("--manifest-url-header=X-Key:a " + secret), finds: failing("flag-invalid"),
			says: []string{"a word after --manifest-url-header"}, hides: []string{secret}, byHand: p.withFlags(""),
		},
		illness{
			cause: withFile(dropIns+"/own.conf", `[Service]`+"\n"+`Environment="KUBELET_CONFIG_ARGS=--config=`+kubeadmConfig+` --hostname-override=%H --feature-gates=DevicePluginCDIDevices=true,NodeSwap=false,MemoryQoS=false"`),
			finds: failing("feature-gate-refused") + " feature-gate-refused", says: []string{"has removed it", "allows only the other value"},
			after: "kubelet_arguments | grep MemoryQoS=false",
		},
		illness{
			cause: "printf 'featureGates:\n  NoSuchGate: true\n' >>" + kubeadmConfig + "; systemctl restart kubelet",
			finds: failing("feature-gate-refused"), says: []string{"ConfigMap"},
		},
		illness{cause: withFile(ownConfig, configHeader+"maxPods: ["), finds: failing("config-invalid"), says: []string{ownConfig}},
		illness{cause: withFile(ownConfig, configHeader+"maxPods: many"), finds: failing("config-invalid"), says: []string{ownConfig}},
		illness{cause: withFile(ownConfig, configHeader+"imageGCHighThresholdPercent: 500"), finds: failing("config-invalid"), says: []string{ownConfig}},
		illness{cause: withFile(ownConfig, "providerID: "+secret), finds: failing("config-invalid"), hides: []string{secret}},
		illness{cause: withFile(ownConfig, configHeader+"resolvConf: /run/systemd/resolve/resolv.conf"), finds: "resolv-conf-missing"},
		// Only the running kubelet shows the flags that a script gives it.
		illness{
			cause: "printf '#!/bin/sh\\nexec /usr/bin/kubelet \"$@\" --node-ip=192.0.2.99' >/root/start; chmod +x /root/start\n" +
				withFile(dropIns+"/script.conf", "[Service]\nExecStart=\nExecStart=/root/start $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS"),
			finds: "address-changed config-dir-unread", says: []string{"the script /root/start sets --node-ip"}, byHand: withFile(dropIns+"/script.conf", ""),
		},
		// The kubelet runs, and will not after its next start.
		illness{cause: "echo KUBELET_EXTRA_ARGS=--max-pod=9 >" + p.Settings, finds: "flag-unknown", says: []string{"Severity: warning"}, hides: []string{"systemctl restart"}},
	)

	// A user without rights is told what could not be checked, and is given no false alarm.
	result := p.Try("chmod 600 " + kubeadmConfig + "; setpriv --reuid=65534 --regid=65534 --clear-groups " + p.Kubeparcel() + " doctor")
	result.Expect(t, 0, "only root may ask the runtime", "permission denied", "0 findings, but not everything could be checked")
}

func TestWhatTheTargetRefusesIsMendedBeforeTheUpgrade(t *testing.T) {
	p := joined(t, node.APT, func(m node.Machine) []string { return m.Core(previous) })
	p.Run("echo KUBELET_EXTRA_ARGS=--cloud-config=/etc/cloud --feature-gates=PodDisruptionConditions=true >" + p.Settings)
	p.Run("echo 'featureGates: {DevicePluginCDIDevices: true, NodeSwap: false, MemoryQoS: false}' >>" + kubeadmConfig)
	p.RestartKubelet()
	p.await("", "version-skew") // of kubeadm and the stand-in API server

	const others = "version-skew "
	report := p.await("--target 1.34", others+"flag-dropped feature-gate-refused feature-gate-refused feature-gate-refused runtime-too-old")
	testenv.Contains(t, report.Findings[2].Evidence, "PodDisruptionConditions=true, and kubelet 1.34 has removed it")
	pid := p.Run("pid_of kubelet")
	p.Run(commandsIn(p.Try(p.Kubeparcel() + " doctor --target 1.34").Stdout))
	p.Expect("pid_of kubelet", pid)

	p.Install(p.Core(current)...)
	p.RestartKubelet()
	p.expectHealthy()
	p.Try(p.Kubeparcel()+" doctor --target 1.35").Expect(t, 3, "the catalog does not know every flag, value and feature gate that kubelet 1.35", "look for MemoryQoS")
}
