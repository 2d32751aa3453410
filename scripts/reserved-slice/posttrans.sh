# A runtime with running pods keeps its old cgroup even through a restart.
if is_running kubelet.service; then
	say "a restart is due. For the runtime to follow a change of slice too, drain and reboot this node."
fi
