shadow=/etc/systemd/system/kubelet.service.d/10-kubeadm.conf

# Prints how systemd would start the kubelet, without the state of the running process.
start_settings() {
	systemctl show --property=ExecStart,Environment,EnvironmentFiles kubelet.service | sed 's/ ; start_time=.*//'
}

if [ -e "$root$shadow" ]; then
	warn "$shadow stays in force, and hides this package's file of that name. Delete it unless you keep it on purpose."
fi

if is_running kubelet.service; then
	before=$(start_settings)
	reload_units
	if [ "$(start_settings)" != "$before" ]; then
		say "a restart is due, since the kubelet's drop-in changed. When the node is ready, run: systemctl restart kubelet"
	fi
else
	reload_units
fi
