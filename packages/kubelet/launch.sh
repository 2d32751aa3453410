#!/bin/sh
# Usage: launch KUBELET [FLAG...]
# Becomes the kubelet, or exits 78 if its configuration does not exist yet.

kubeadm_config=/var/lib/kubelet/config.yaml
kubeconfig=/etc/kubernetes/kubelet.conf
bootstrap_kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf
config_dir=/etc/kubernetes/kubelet.conf.d
add_config_dir=${{ "--config-dir" in kubernetes.flags }}

# As for the kubelet, the last --config counts.
config='' previous=''
for argument; do
	case $argument in
	--config=*) config=${argument#*=} ;;
	--config[-_]dir | --config[-_]dir=*) add_config_dir=false ;;
	esac
	if [ "$previous" = --config ]; then config=$argument; fi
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

# The kubelet exits if the folder is missing, so it is named only when it holds a file.
for file in "$config_dir"/*.conf "$config_dir"/*/*.conf; do
	if $add_config_dir && [ -f "$file" ]; then exec "$@" "--config-dir=$config_dir"; fi
done
exec "$@"
