package doctor

import (
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
)

func endpointOf(config kubeletConfig) string { return config.Endpoint }

func (n *node) instanceSocket() string {
	instance, _ := readYAML[kubeletConfig](n.files, instanceConfig)
	return instance.Endpoint
}

// readSocket returns the CRI socket that the kubelet would use, and where that comes from.
func (n *node) readSocket() Setting {
	socket, ok := n.setup.effective(socketFlag, endpointOf)
	if !ok {
		return Setting{defaultSocket, "the kubelet's default"}
	}
	// The kubelet never reads the instance file: kubeadm merges it into the first configuration file.
	if len(n.setup.configs) > 0 && socket.From == n.setup.configs[0].file && socket.Value == n.instanceSocket() {
		socket.From += ", merged from " + instanceConfig
	}
	return socket
}

func sameSocket(a, b string) bool {
	plain := func(socket string) string {
		return strings.TrimPrefix(strings.TrimPrefix(socket, "unix://"), "/var") // /var/run is a link to /run
	}
	return plain(a) == plain(b)
}

// nodesOwnSocket returns the socket that the node's own configuration asks for: a drop-in's, or the instance file's.
func (n *node) nodesOwnSocket() (Setting, bool) {
	if socket, ok := n.setup.configured(endpointOf); ok && strings.HasSuffix(socket.From, ".conf") {
		return socket, true
	}
	socket := n.instanceSocket()
	return Setting{socket, instanceConfig}, socket != ""
}

// checkSocket leaves a flag alone where no instance file exists: kubeadm still has to make that file from it.
func checkSocket(n *node) []Finding {
	wanted, isWanted := n.nodesOwnSocket()
	flag, hasFlag := n.setup.flag(socketFlag)
	switch {
	case !isWanted:
		return nil
	case hasFlag && !sameSocket(flag.Value, wanted.Value):
		return found("cri-socket-overridden", "Decide which socket is right, and put it in both places. Remove the flag only once "+instanceConfig+" exists.",
			"%s sets %s=%s, which overrides %s from %s.", flag.From, socketFlag, flag.Value, wanted.Value, wanted.From)
	case hasFlag:
		return n.leftoverFlag(flag)
	case !sameSocket(n.socket.Value, wanted.Value):
		return found("cri-socket-unmerged", "Run: kubeadm upgrade node phase kubelet-config && systemctl restart kubelet",
			"%s names %s, but the kubelet takes %s from %s.", wanted.From, wanted.Value, n.socket.Value, n.socket.From)
	}
	return nil
}

func (n *node) leftoverFlag(flag Setting) []Finding {
	instance := n.instanceSocket()
	if instance == "" {
		return nil
	}
	release, err := n.catalog.Release(n.kubeadm.Minor())
	migrated := err == nil && release.CRISocket == catalog.InstanceConfig
	if err == nil && !migrated && flag.From == kubeadmFlags {
		return nil // this kubeadm keeps the flag itself
	}
	findings := found("cri-socket-flag-leftover", "Remove the flag from "+flag.From+", once the kubelet's configuration names the same socket.",
		"%s still sets %s, which would override any change to %s.", flag.From, socketFlag, instanceConfig)
	configured, _ := n.setup.configured(endpointOf)
	if migrated && flag.From == kubeadmFlags && sameSocket(configured.Value, flag.Value) && sameSocket(instance, flag.Value) {
		findings[0].repair = n.withoutKubeadmFlag(socketFlag)
	}
	return findings
}
