package cluster

import (
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

// A DaemonSet's pod stays through a drain. It has an address of its own, and serves a word that it makes up when it starts.
const witness = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: witness}
spec:
  selector: {matchLabels: {app: witness}}
  template:
    metadata: {labels: {app: witness}}
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - name: witness
          image: registry.invalid/pod:1
          imagePullPolicy: Never
          command: [busybox, sh, -c, "busybox cat /proc/sys/kernel/random/uuid >/index.html; exec busybox httpd -f -p 8080 -h /"]
`

const upgradeConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply: {kubernetesVersion: v` + current + `, imagePullPolicy: Never, etcdUpgrade: false, certificateRenewal: false}
node: {imagePullPolicy: Never}
`

// setUp takes a machine with no runtime to where kubeadm can run.
func (m machine) setUp(version string) {
	m.t.Helper()
	m.Run("make_bare; allow_nesting")
	m.follow(version)
	m.Install("kubeadm-node")
	m.Run("import_images")
}

// askWitness returns a script that fetches the word of the witness on a node, through the pod's own address.
func askWitness(on machine) string {
	return `address=$(kubectl get pods --field-selector spec.nodeName=` + on.Node.Name + ` -o jsonpath='{.items[0].status.podIP}')
		[[ $address = 10.88.* ]]
		curl -sf --max-time 2 "$address:8080"`
}

const allReady = "kubectl wait --for=condition=Ready --timeout=5s node --all"

func TestABareMachineBecomesAReadyNode(t *testing.T) {
	forEach(t, aptAndBothDNFs, func(t *testing.T, m machine) {
		m.setUp(current)
		m.ExpectKubelet("disabled inactive")
		m.Expect("systemctl is-enabled containerd; systemctl is-active containerd; ls /etc/cni/net.d", "enabled\nactive")
		m.Expect("crictl version 2>&1 | grep -iE 'warn|RuntimeVersion'", "RuntimeVersion:  v"+laterContainerd)

		m.Write("/root/witness.yaml", witness)
		testenv.Lacks(t, m.Try("init_cluster").Expect(t, 0).Output(), "sandbox image")
		m.Run("apply_pod_network 0; kubectl apply -f /root/witness.yaml")
		m.Await(allReady + "\n" + askWitness(m))
		word := m.Run(askWitness(m))
		testenv.Contains(t, m.Run("cat /proc/$(pgrep -f '^busybox httpd')/cgroup"), "kubepods.slice")

		m.Reboot()
		m.Expect("sysctl -n net.ipv4.ip_forward", "1")
		m.Await(allReady + "\nword=$(" + askWitness(m) + ")\ntest $word != " + word)
		m.Await(m.Kubeparcel() + " doctor")
	})
}

// hasNewAPIServer succeeds once the API server is younger than the kubelet.
const hasNewAPIServer = "pgrep --newest --exact --list-name 'kubelet|kube-apiserver' | grep kube-apiserver"

// The steps are those of Kubernetes' own guide to upgrading a kubeadm cluster.
func TestTwoNodesGoToTheNextMinorByTheOfficialSteps(t *testing.T) {
	t.Parallel()
	controlPlane, worker := boot(t, node.APT, 0), boot(t, node.DNF, 1)
	controlPlane.Connect(worker.Node)
	controlPlane.setUp(previous)
	worker.setUp(previous)

	controlPlane.Write("/root/witness.yaml", witness)
	controlPlane.Run("init_cluster; apply_pod_network 0; kubectl apply -f /root/witness.yaml")
	join := strings.Fields(controlPlane.Run("kubeadm token create --print-join-command"))
	worker.Run("apply_pod_network 1; join_cluster " + join[2] + " " + join[4] + " " + join[6])

	// The way to the worker's pod is through the worker's forwarding.
	controlPlane.Await(allReady + "\n" + askWitness(controlPlane) + "\n" + askWitness(worker))
	words := controlPlane.Run(askWitness(controlPlane) + "\n" + askWitness(worker))

	controlPlane.Run("import_control_plane " + current)
	// This cluster has no CoreDNS, and no image for kubeadm's health check.
	upgrade(controlPlane, controlPlane, "apply --yes --ignore-preflight-errors=CreateJob,CoreDNSUnsupportedPlugins,CoreDNSMigration")

	// The new kubelet replaces the static pods a moment after its start. The API server then refuses the worker until it has read the roles.
	controlPlane.Await(hasNewAPIServer)
	worker.Await("kubectl --kubeconfig /etc/kubernetes/kubelet.conf --namespace kube-system get configmap kubeadm-config")
	upgrade(controlPlane, worker, "node")

	controlPlane.Await("test $(kubectl get nodes | grep -cE ' Ready .* v" + current + "$') = 2")
	controlPlane.Await("test \"$(" + askWitness(controlPlane) + "\n" + askWitness(worker) + ")\" = '" + words + "'")
}

func upgrade(controlPlane, m machine, verb string) {
	install := func(names ...string) string {
		return m.undisturbed(func() string { return m.Install(m.exactly(current, names...)...) })
	}

	published(m.t, current, m.Format)
	m.Run("sed -i s,/v1.33/,/v1.34/, " + m.repositoryFiles() + "; apt-get update")
	install("kubeadm")
	m.Write("/root/upgrade.yaml", upgradeConfig)
	m.TryLong("import_images; kubeadm upgrade "+verb+" --config /root/upgrade.yaml").Expect(m.t, 0)
	controlPlane.Await("kubectl drain " + m.Node.Name + " --ignore-daemonsets")

	// 1.34 has another pause image than 1.33.
	testenv.Contains(m.t, install("kubelet", "kubectl", "kubeadm-node"), "kubeadm-node: a restart is due")
	m.Run("systemctl restart containerd")
	m.RestartKubelet()
	controlPlane.Await("kubectl uncordon " + m.Node.Name)
}

// exactly names packages at a version, as the package manager wants it.
func (m machine) exactly(version string, names ...string) []string {
	separator := map[string]string{"deb": "=", "rpm": "-"}[m.Format]
	var named []string
	for _, name := range names {
		named = append(named, name+separator+version+"-1")
	}
	return named
}
