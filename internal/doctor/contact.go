package doctor

import "net/http"

// Contact is how the node's kubelet reaches its cluster. It is empty unless the API server has told doctor about this node.
type Contact struct {
	Node, Server string
	Transport    *http.Transport
}

// UpgradeRole says what a warning means for `kubeparcel upgrade`, where its id alone does not.
type UpgradeRole int

const (
	// MendedByKubeadm is a fault that `kubeadm upgrade` removes.
	MendedByKubeadm UpgradeRole = iota + 1
	// MendedByInstall is a program that is not the one which its package lists. An install that was cut off leaves that.
	MendedByInstall
	// Tolerated is a fault with which the target is known to start.
	Tolerated
)
