check_control_plane() {
	rule="it may run with an API server from ${{ kubernetes.skew.apiserver.oldest }} to ${{ kubernetes.skew.apiserver.newest }}"
	if is_older "$control_plane" ${{ kubernetes.skew.apiserver.oldest }}; then
		refuse "kubelet $minor is newer than this node's control plane, which is at $control_plane; $rule." \
			"Upgrade kubeadm and run kubeadm upgrade first, one minor at a time."
	elif is_older ${{ kubernetes.skew.apiserver.newest }} "$control_plane"; then
		refuse "kubelet $minor is too old for this node's control plane, which is at $control_plane; $rule." \
			"Install kubelet $control_plane."
	fi
}

warn_about_drain() {
	installed=$(minor_of /usr/bin/kubelet --version)
	if [ -n "$installed" ] && [ "$installed" != "$minor" ]; then
		warn "the kubelet changes from $installed to $minor. Drain this node before the kubelet restarts."
	fi
}

if find_control_plane; then check_control_plane; fi
if is_joined && is_live; then warn_about_drain; fi
