package doctor

import "os"

func checkEnabled(n *node) []Finding {
	const id = "kubelet-disabled"
	if !n.joined {
		return nil
	}
	if n.link(adminUnits+"/kubelet.service") == os.DevNull {
		return found(id, "Unless that is meant, run: systemctl unmask kubelet && systemctl enable kubelet",
			"This node has joined a cluster, but kubelet.service is masked and will not start at boot.")
	}
	if _, enabled := n.wantedBy("kubelet.service"); !enabled {
		return found(id, "Unless that is meant, run: systemctl enable kubelet",
			"This node has joined a cluster, but kubelet.service is disabled and will not start at boot.")
	}
	return nil
}

func checkRunningVersion(n *node) []Finding {
	if n.runningKubelet.pid == "" || n.kubelet.IsZero() {
		return nil
	}
	running := n.versionOf(n.runningKubelet.file("exe"))
	if running.IsZero() || running.Equal(n.kubelet) {
		return nil
	}
	fix := "Run: systemctl restart kubelet"
	if running.Minor() != n.kubelet.Minor() {
		fix = "Drain the node, then run: systemctl restart kubelet"
	}
	return found("restart-due", fix, "Process %s runs kubelet %s, but %s is installed.", n.runningKubelet.pid, running.Upstream(), n.kubelet.Upstream())
}

func checkShadow(n *node) []Finding {
	const dropIn = "/kubelet.service.d/10-kubeadm.conf"
	if !n.exists(adminUnits + dropIn) {
		return nil
	}
	for _, packaged := range []string{"/usr/lib/systemd/system" + dropIn, "/lib/systemd/system" + dropIn} {
		if want, ok := n.Text(packaged); ok && !n.sameFile(packaged, adminUnits+dropIn) {
			findings := found("drop-in-shadowed", "Move what you changed to a drop-in of another name, delete this one, and run: systemctl daemon-reload",
				"%s hides %s, so upgrades of kubeadm do not reach the kubelet's unit.", adminUnits+dropIn, packaged)
			if own, _ := n.Text(adminUnits + dropIn); own == want && n.link(adminUnits+dropIn) == "" {
				findings[0].repair = repair{file: adminUnits + dropIn, remove: true}
			}
			return findings
		}
	}
	return nil
}

func checkConfigDir(n *node) []Finding {
	dropIns := n.dropInsIn(configDir, 0)
	if dir, read := n.configDirOf(n.setup); len(dropIns) == 0 || len(n.setup.Command) == 0 || read && n.path(dir) == n.path(configDir) {
		return nil
	}
	return found("config-dir-unread", "With a kubelet that has the flag, add --config-dir="+configDir+" to KUBELET_EXTRA_ARGS, or move the files to the folder that it reads.",
		"%s has no effect, since the kubelet is not started with that folder as its --config-dir.", dropIns[0])
}
