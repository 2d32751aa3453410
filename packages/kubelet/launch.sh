#!/bin/sh
# Usage: launch KUBELET [FLAG...]
# Becomes the kubelet, or exits 78 if its configuration does not exist yet.

kubeadm_config=/var/lib/kubelet/config.yaml
kubeconfig=/etc/kubernetes/kubelet.conf
bootstrap_kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf

# As for the kubelet, the last --config counts.
config='' previous=''
for argument; do
	case $previous:$argument in
	--config:*) config=$argument ;;
	*) case $argument in --config=*) config=${argument#*=} ;; esac ;;
	esac
	previous=$argument
done

if [ -n "$config" ] && [ ! -e "$config" ]; then
	echo "kubelet is not configured yet: $config does not exist. kubeadm init or join writes it and starts the kubelet."
	exit 78
fi

# A kubelet with a configuration of its own may belong to no cluster, and the default kubeconfigs would stop it.
if [ "$config" != "$kubeadm_config" ] && [ ! -e "$kubeconfig" ] && [ ! -e "$bootstrap_kubeconfig" ]; then
	for argument; do
		shift
		case $argument in
		"--kubeconfig=$kubeconfig" | "--bootstrap-kubeconfig=$bootstrap_kubeconfig") ;;
		*) set -- "$@" "$argument" ;;
		esac
	done
fi

exec "$@"
