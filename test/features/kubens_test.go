package features

import (
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const sameNamespace = "kubelet_is_healthy; test $(namespace_of kubelet) = $(namespace_of containerd)"

func TestTheKubeletNeverPartsFromItsRuntime(t *testing.T) {
	node.ForEach(t, aptOnly, func(t *testing.T, m node.Machine) {
		// containerd as its makers ship it: in another folder, here with a command of its own.
		m.Run("cp /usr/bin/containerd /usr/local/bin/")
		m.Write("/etc/systemd/system/containerd.service.d/own.conf",
			"[Service]\r\nExecStart=\r\nExecStart=/usr/local/bin/containerd \\\r\n# why\r\n  --log-level \"warn\"\r\n")
		m.Run("systemctl daemon-reload")
		joinWithPod(m, m.Package("kubens", current))

		// Enabled without a reboot: the kubelet stays with its runtime, says so, and follows it later.
		m.Run("systemctl enable --now kubens")
		m.RestartKubelet()
		expectHidden(m, false)
		testenv.Contains(t, m.Run("journalctl -t kubelet"), "the kubelet stays with it")
		m.Run("systemctl restart containerd")
		m.Await(sameNamespace + "; test $(namespace_of kubelet) = mnt:[$(stat -c %i /run/kubens/mnt)]")
		m.Expect("xargs -0 </proc/$(pid_of containerd)/cmdline", "/usr/local/bin/containerd --log-level warn")

		namespace := m.Run("namespace_of containerd")
		m.Run("systemctl restart kubens containerd kubelet")
		m.Expect("namespace_of containerd", namespace)

		m.Run("systemctl disable --now kubens; systemctl daemon-reload; systemctl restart kubelet")
		m.Await(sameNamespace)

		// Enabled but broken: nothing starts in the wrong place, and the journal says why.
		m.Write("/etc/systemd/system/kubens.service.d/broken.conf", "[Service]\nExecStart=\nExecStart=false\n")
		m.Run("systemctl enable kubens")
		m.Reboot()
		m.Await("journalctl -b -t kubelet | grep 'so the kubelet does not start'; journalctl -b -t containerd | grep 'holds no namespace'")
		m.Expect("pgrep -x 'kubelet|containerd'", "")
		m.Run("systemctl disable kubens; systemctl restart containerd kubelet")
		m.Await(sameNamespace)
	})
}

// CRI-O and Docker cannot run here. Stand-in units let systemd itself read their drop-ins.
func TestDropInsForOtherRuntimesVerify(t *testing.T) {
	node.ForEach(t, aptOnly, func(t *testing.T, m node.Machine) {
		for _, name := range []string{"crio", "docker", "cri-docker"} {
			m.Write("/usr/lib/systemd/system/"+name+".service", "[Service]\nType=notify\nExecStart=-/usr/bin/sleep \\\n $OPTIONS\n")
		}
		m.Install(append(m.Core(current), m.Package("kubens", current), m.Package(slicePackage, current))...)
		m.Run("systemctl enable kubens")
		m.Expect("systemd-analyze verify --man=no --generators=yes {crio,docker,cri-docker,containerd,kubelet,kubens}.service kubereserved.slice 2>&1; echo $?", "0")
		testenv.Contains(t, m.Run("systemctl show crio"), "argv[]=/usr/bin/kubensenter /usr/bin/sleep $OPTIONS ; ignore_errors=yes", "/run/kubens/env")
		m.Expect("systemctl show --value --property=Slice crio docker cri-docker | xargs", "kubereserved.slice kubereserved.slice kubereserved.slice")
	})
}
