package lifecycle

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goreleaser/nfpm/v2"
	"github.com/goreleaser/nfpm/v2/deb"
	"github.com/goreleaser/nfpm/v2/files"
	"github.com/goreleaser/nfpm/v2/rpm"

	"github.com/kubeparcel/kubeparcel/test/node"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const foreignUnit = "[Service]\nExecStart=/usr/bin/kubelet\nRestart=always\nRestartSec=10\n[Install]\nWantedBy=multi-user.target\n"

func foreignDropIn(settings string) string {
	return `[Service]
Environment="KUBELET_KUBECONFIG_ARGS=--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf --kubeconfig=/etc/kubernetes/kubelet.conf"
Environment=KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-` + settings + `
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
`
}

// foreign builds a kubelet or kubeadm laid out like those of pkgs.k8s.io, and returns its path on the node.
func foreign(t *testing.T, m node.Machine, name, version, settings string) string {
	t.Helper()
	base := fmt.Sprintf("foreign-%s-%s-%s.%s", name, version, filepath.Base(filepath.Dir(settings)), m.Format)
	path := filepath.Join(testenv.SharedDir(t, "packages"), base)
	testenv.Once(t, path, func() {
		info := foreignInfo(t, m.Format, name, version, settings)
		var packager nfpm.Packager = deb.Default
		if m.Format == "rpm" {
			packager, info.Release = rpm.DefaultRPM, "150500.1.1"
		}
		out, err := os.Create(path)
		testenv.Check(t, err)
		testenv.Check(t, packager.Package(nfpm.WithDefaults(info), out))
		testenv.Check(t, out.Close())
	})
	return "/mnt/packages/" + base
}

func foreignInfo(t *testing.T, format, name, version, settings string) *nfpm.Info {
	t.Helper()
	dir := testenv.WriteFiles(t, t.TempDir(), "unit", foreignUnit, "drop-in", foreignDropIn(settings), "settings", "KUBELET_EXTRA_ARGS=\n", "keep", "",
		"after-install", "#!/bin/sh\nsystemctl daemon-reload\n",
		"before-removal", "#!/bin/sh\ncase $1 in 0 | remove) systemctl disable --now kubelet ;; esac\n")
	unitDir := map[string]string{"deb": "/lib/systemd/system/", "rpm": "/usr/lib/systemd/system/"}[format]
	info := &nfpm.Info{Name: name, Version: version, Release: "1.1", Arch: "amd64", Maintainer: "Other <other@example.org>"}
	info.Deb.Compression, info.RPM.Compression, info.Scripts.PostInstall = "zstd:1", "zstd:1", dir+"/after-install"
	info.Contents = files.Contents{{Source: filepath.Join(testenv.RealBinaries(t, version), name), Destination: "/usr/bin/" + name}}
	if name == "kubeadm" {
		info.Contents = append(info.Contents, &files.Content{Source: dir + "/drop-in", Destination: unitDir + "kubelet.service.d/10-kubeadm.conf"})
		return info
	}
	info.Scripts.PreRemove = dir + "/before-removal"
	info.Contents = append(info.Contents,
		&files.Content{Source: dir + "/unit", Destination: unitDir + "kubelet.service"},
		&files.Content{Source: dir + "/settings", Destination: settings, Type: files.TypeConfigNoReplace},
		&files.Content{Source: dir + "/keep", Destination: "/var/lib/kubelet/.kubelet-keep"},
		&files.Content{Source: dir + "/keep", Destination: "/etc/kubernetes/manifests/.kubelet-keep"})
	return info
}

// joinedForeign joins a node that has the other maker's packages, with a flag and a drop-in of its own.
func joinedForeign(t *testing.T, m node.Machine, settings string) {
	t.Helper()
	m.Install(foreign(t, m, "kubelet", previous, settings), foreign(t, m, "kubeadm", previous, settings), m.Package("kubernetes-cni", current))
	m.Write(settings, "KUBELET_EXTRA_ARGS=--max-pods=15\n")
	m.Write("/etc/systemd/system/kubelet.service.d/30-own.conf", "[Service]\nLimitNOFILE=4321\n")
	m.Join()
}

// expectTakenOver checks that an install left the kubelet running, and that it restarts as it ran.
func expectTakenOver(t *testing.T, m node.Machine, file, enablement string) string {
	t.Helper()
	pid := m.Run("pid_of kubelet")
	output := m.Install(file)
	m.Expect("pid_of kubelet", pid)
	m.RestartKubelet()
	testenv.Contains(t, m.Run("kubelet_arguments; cat /proc/$(pid_of kubelet)/limits"), "--max-pods=15", "--kubeconfig=", "--pod-infra", "4321")
	m.ExpectKubelet(enablement + " active")
	return output
}

func TestN9TakeoverInEitherOrderAndBack(t *testing.T) {
	node.ForEach(t, aptAndDNF, func(t *testing.T, m node.Machine) {
		joinedForeign(t, m, m.Settings)
		m.Run("systemctl enable kubelet")
		ours := func(name, version string) string { return m.Package(name, version) }
		theirs := func(name, version string) string { return foreign(t, m, name, version, m.Settings) }

		// kubeadm first, by an upgrade. The kubelet is on hold meanwhile, and then changes maker at the same patch.
		if m.Format == "deb" {
			m.Run("apt-mark hold kubelet")
		}
		expectTakenOver(t, m, ours("kubeadm", current), "enabled")
		if m.Format == "deb" {
			m.Expect("apt-mark showhold; apt-mark unhold kubelet >/dev/null", "kubelet")
		}
		testenv.Contains(t, strings.ToLower(expectTakenOver(t, m, ours("kubelet", previous), "enabled")), "downgrad")

		// Back to theirs, and then the kubelet first.
		expectTakenOver(t, m, theirs("kubelet", previous), "enabled")
		expectTakenOver(t, m, theirs("kubeadm", current), "enabled")
		expectTakenOver(t, m, ours("kubelet", current), "enabled")
		expectTakenOver(t, m, ours("kubeadm", current), "enabled")
		m.Reboot()
		m.AwaitKubelet()
	})
}

// Older DEBs kept their settings in /etc/sysconfig, so this takeover starts from there in both formats.
func TestN9AJoinedButDisabledNodeIsWarnedOfAndLeftSo(t *testing.T) {
	node.ForEach(t, aptAndDNF, func(t *testing.T, m node.Machine) {
		joinedForeign(t, m, "/etc/sysconfig/kubelet")
		testenv.Contains(t, expectTakenOver(t, m, m.Package("kubelet", previous), "disabled"), "systemctl enable kubelet")
		expectTakenOver(t, m, m.Package("kubeadm", previous), "disabled")
	})
}

// The newest real kubeadm, with each real kubelet that it may manage, from either maker.
func TestEveryMixInsideTheWindowStarts(t *testing.T) {
	node.ForEach(t, aptAndDNF[:1], func(t *testing.T, m node.Machine) {
		joined(m, current)
		for _, version := range []string{"1.31.4", "1.32.3"} {
			m.Install(foreign(t, m, "kubelet", version, m.Settings), m.Package("kubeadm", current))
			m.RestartKubelet()
			m.Install(m.Package("kubelet", version))
			m.RestartKubelet()
			m.Install(foreign(t, m, "kubeadm", current, m.Settings))
			m.RestartKubelet()
		}
	})
}
