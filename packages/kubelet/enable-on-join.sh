#!/bin/sh
# Runs after each start of kubelet.service. Enables the unit the first time that it starts on a
# joined node, and undoes that the first time that it starts after kubeadm reset.

link=/etc/systemd/system/multi-user.target.wants/kubelet.service
opt_out=/etc/kubernetes/no-enable-on-join
# Says that this join has been dealt with, so that a later disable stands. kubeadm reset deletes it.
stamp=/var/lib/kubelet/.enable-on-join
# Holds the time of the link that this program made, and outlives a reset.
record=/var/lib/kubeparcel/kubelet-link

link_time() { stat -c %.9Y "$link" 2>/dev/null; }

enable_once() {
	if [ ! -e "$opt_out" ] && [ "$(systemctl is-enabled kubelet.service)" != enabled ]; then
		systemctl --quiet enable kubelet.service || return
		mkdir -p "${record%/*}" && link_time >"$record"
		echo "Enabled kubelet.service, since this node has joined a cluster."
	fi
	mkdir -p "${stamp%/*}" && : >"$stamp"
}

# A link with another time is one that the administrator made anew.
undo() {
	if [ "$(link_time)" = "$(cat "$record")" ]; then
		systemctl --quiet disable kubelet.service || return
		echo "Disabled kubelet.service, since this node has been reset."
	fi
	rm -f "$record"
}

if [ -e "$stamp" ]; then
	exit 0
elif [ -e /etc/kubernetes/kubelet.conf ] || [ -e /etc/kubernetes/bootstrap-kubelet.conf ]; then
	enable_once
elif [ -e "$record" ]; then
	undo
fi
