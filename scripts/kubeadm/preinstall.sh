check_control_plane() {
	rule="it manages a control plane from ${{ kubernetes.skew.apiserver.oldest }} to ${{ kubernetes.skew.apiserver.newest }}"
	if is_older "$control_plane" ${{ kubernetes.skew.apiserver.oldest }}; then
		refuse "kubeadm $minor would skip a minor, since this node's control plane is at $control_plane; $rule." \
			"Install kubeadm ${control_plane%.*}.$((${control_plane#*.} + 1)) and run kubeadm upgrade first."
	elif is_older ${{ kubernetes.skew.apiserver.newest }} "$control_plane"; then
		warn "kubeadm $minor is older than this node's control plane, which is at $control_plane; $rule."
	fi
}

if find_control_plane; then check_control_plane; fi
