package lifecycle

import (
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// A DaemonSet's pod stays through a drain. It serves a word that it makes up once, when it starts.
const witness = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: witness}
spec:
  selector: {matchLabels: {app: witness}}
  template:
    metadata: {labels: {app: witness}}
    spec:
      hostNetwork: true
      containers:
        - name: witness
          image: registry.invalid/pod:1
          imagePullPolicy: Never
          command: [busybox, sh, -c, "busybox cat /proc/sys/kernel/random/uuid >/index.html; exec busybox httpd -f -p 127.0.0.1:8080 -h /"]
`

const upgradeConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply: {kubernetesVersion: v` + current + `, imagePullPolicy: Never, etcdUpgrade: false, certificateRenewal: false}
`

func TestTheOfficialUpgradeKeepsAPodRunning(t *testing.T) {
	node.ForEach(t, aptAndDNF[:1], func(t *testing.T, m node.Machine) {
		m.Install(append(m.Core(previous), m.Package("kubectl", previous))...)
		m.Write("/root/witness.yaml", witness)
		m.Write("/root/upgrade.yaml", upgradeConfig)
		m.Write("/etc/kubernetes/kubelet.conf.d/50-own.conf", "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: 42\n")
		m.Run("set_up_runtime")
		m.Run("init_cluster; kubectl apply -f /root/witness.yaml; import_control_plane " + current)
		m.Await("curl -sf 127.0.0.1:8080; kubectl wait --for=condition=Ready node --all")
		word := m.Run("curl -sf 127.0.0.1:8080")
		m.Run(`systemd-run --unit=watcher sh -c 'while sleep 0.5; do curl -sf 127.0.0.1:8080 || echo down; done >/root/seen'`)

		if m.TryInstall(m.Package("kubelet", current)).Status == 0 {
			t.Fatal("the kubelet was upgraded before the control plane")
		}
		m.Install(m.Package("kubeadm", current))
		// This cluster has no pod network and no CoreDNS.
		m.Run("kubeadm upgrade apply --yes --config /root/upgrade.yaml --ignore-preflight-errors=CreateJob,CoreDNSUnsupportedPlugins,CoreDNSMigration")
		m.Await("kubectl drain " + m.Node.Name + " --ignore-daemonsets")
		testenv.Contains(t, m.Install(m.Package("kubelet", current), m.Package("kubectl", current)), restartDue)
		m.RestartKubelet()

		// The new kubelet may start the static pods anew, so the API server can be away at any of these steps.
		m.Await("kubectl uncordon " + m.Node.Name)
		m.Await("kubectl get nodes | grep -E ' Ready .* v" + current + "$'; kubectl version | grep 'Server Version: v" + current + "'")
		m.Await("kubectl get nodes -o jsonpath='{.items[0].status.capacity.pods}' | grep -x 42")
		// kubeadm has moved the CRI socket. doctor reaches the API server, and has neither a finding nor a note.
		m.Await(m.Kubeparcel() + " doctor >/root/report 2>/root/notes; cat /root/notes; test ! -s /root/notes")
		testenv.Contains(t, m.Run("cat /root/report"), "merged from /var/lib/kubelet/instance-config.yaml", "0 findings")

		m.Expect("curl -sf 127.0.0.1:8080 >>/root/seen; sort -u /root/seen", word)
		m.ExpectKubelet("enabled active")
	})
}
