package doctor

import (
	"fmt"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
)

// checkSocket compares the CRI socket that the kubelet uses with the one in the node's own configuration.
// A flag is no finding while the node has no such configuration, since kubeadm writes the instance file from that flag.
func checkSocket(e evidence) []Finding {
	wanted, isWanted := wantedSocket(e)
	if !isWanted {
		return nil
	}

	flag, hasFlag := e.setup.flag(socketFlag)
	switch {
	case hasFlag && !sameSocket(flag.Value, wanted.Value):
		return []Finding{{
			ID:       "cri-socket-overridden",
			Evidence: fmt.Sprintf("%s sets %s=%s, which overrides %s from %s.", flag.From, socketFlag, flag.Value, wanted.Value, wanted.From),
			Fix:      "Decide which socket is right, and put it in both places. Remove the flag only once " + instanceConfig + " exists.",
		}}
	case hasFlag:
		return leftoverSocketFlag(e, flag)
	case !sameSocket(e.socket.Value, wanted.Value) && !e.socketIsUnknown():
		return []Finding{{
			ID:       "cri-socket-unmerged",
			Evidence: fmt.Sprintf("%s names %s, but the kubelet takes %s from %s.", wanted.From, wanted.Value, e.socket.Value, e.socket.From),
			Fix:      "Run: kubeadm upgrade node phase kubelet-config && " + e.init.restart(kubeletUnit),
		}}
	}
	return nil
}

// wantedSocket returns the socket that the node's own configuration asks for: a drop-in's, or else the instance file's.
func wantedSocket(e evidence) (Setting, bool) {
	if socket, ok := e.setup.configured(endpointOf); ok && strings.HasSuffix(socket.From, ".conf") {
		return socket, true
	}
	return Setting{e.instanceSocket, instanceConfig}, e.instanceSocket != ""
}

// leftoverSocketFlag judges a flag that names the right socket today, but would hide a later change to the instance file.
func leftoverSocketFlag(e evidence, flag Setting) []Finding {
	if e.instanceSocket == "" {
		return nil
	}
	versionFile, err := e.catalog.VersionFile(e.kubeadm.Minor())
	migrated := err == nil && versionFile.CRISocket == catalog.InstanceConfig
	if err == nil && !migrated && flag.From == kubeadmFlags {
		return nil // this kubeadm still writes the flag itself
	}

	finding := Finding{
		ID:       "cri-socket-flag-leftover",
		Evidence: fmt.Sprintf("%s still sets %s, which would override any change to %s.", flag.From, socketFlag, instanceConfig),
		Fix:      "Remove the flag from " + flag.From + ", once the kubelet's configuration names the same socket.",
	}

	// The flag may go only if the kubelet would use the same socket without it.
	configured, _ := e.setup.configured(endpointOf)
	if migrated && flag.From == kubeadmFlags && sameSocket(configured.Value, flag.Value) && sameSocket(e.instanceSocket, flag.Value) {
		finding.repair = withoutKubeadmFlag(e, socketFlag)
	}
	return []Finding{finding}
}

func sameSocket(a, b string) bool {
	plain := func(socket string) string {
		return strings.TrimPrefix(strings.TrimPrefix(socket, "unix://"), "/var") // /var/run is a link to /run
	}
	return plain(a) == plain(b)
}
