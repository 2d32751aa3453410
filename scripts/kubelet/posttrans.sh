dropped_flags=${{ shellQuote(join(kubernetes.droppedFlags, " ")) }}
refuses_cgroup_v1=${{ kubernetes.refusesCgroupV1 }}
restart_on_upgrade=${{ values.restartOnUpgrade }}
will_start=true

# Prints a file's words, one to a line, without comments. The kubelet reads _ in a flag as -.
words_of() { sed '/^[[:space:]]*[#;]/d' "$1" 2>/dev/null | tr _ - | tr -c 'a-zA-Z0-9-' '\n'; }

warn_about_flags() {
	for file in "$root/var/lib/kubelet/kubeadm-flags.env" "$debian_settings" "$rpm_settings" "$units"/kubelet.service.d/*.conf; do
		[ -f "$file" ] || continue
		for flag in $(words_of "$file" | grep '^--' | sort -u); do
			case " $dropped_flags " in *" $flag "*)
				warn "${file#"$root"} sets $flag, which kubelet $minor does not have. Remove it, or the kubelet will not start."
				will_start=false
				;;
			esac
		done
	done
}

allows_cgroup_v1() {
	grep -Eqs '^[^#]*(failCgroupV1"?: *false|--fail-cgroupv1=false)' /var/lib/kubelet/config.yaml \
		/etc/kubernetes/kubelet.conf.d/*.conf /var/lib/kubelet/kubeadm-flags.env "$debian_settings" "$rpm_settings"
}

warn_about_cgroups() {
	if $refuses_cgroup_v1 && [ ! -e /sys/fs/cgroup/cgroup.controllers ] && ! allows_cgroup_v1; then
		warn "this node uses cgroup v1, on which kubelet $minor does not start." \
			"Boot with cgroup v2, or set failCgroupV1: false in the kubelet's configuration."
		will_start=false
	fi
}

warn_about_kubeadm() {
	kubeadm=$(minor_of /usr/bin/kubeadm version -o short)
	if [ -n "$kubeadm" ] && is_outside "$kubeadm" ${{ kubernetes.skew.kubeadm.oldest }} ${{ kubernetes.skew.kubeadm.newest }}; then
		warn "kubeadm $kubeadm cannot manage kubelet $minor." \
			"Install a kubeadm from ${{ kubernetes.skew.kubeadm.oldest }} to ${{ kubernetes.skew.kubeadm.newest }}."
	fi
}

# A restart into another minor needs a drain, and one into a kubelet that cannot start is an outage.
may_restart() {
	$restart_on_upgrade && $will_start && policy_allows kubelet.service restart &&
		[ "$(minor_of "/proc/$(systemctl show --property=MainPID --value kubelet.service)/exe" --version)" = "$minor" ]
}

if is_joined; then warn_about_flags; fi
if is_joined && is_live; then
	warn_about_cgroups
	warn_about_kubeadm
fi
# rpm deletes the old version's files only after postinstall.
if [ "$phase" = posttrans ]; then reload_units; fi
if is_running kubelet.service; then
	if may_restart && systemctl try-restart kubelet.service; then
		say "restarted the kubelet."
	else
		say "a restart is due, since the kubelet still runs the old files. When the node is ready, run: systemctl restart kubelet"
	fi
fi
