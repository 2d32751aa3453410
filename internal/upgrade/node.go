package upgrade

import (
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/upgrade/manager"
)

// node is all that a plan rests on, as plain data.
type node struct {
	name   string
	socket string // the runtime's

	kubelet version.Version // the running one, as the cluster sees it
	// kubeletFile is the one that the next start would run. It is zero if it is not known.
	kubeletFile version.Version
	// controlPlane is the oldest version among this node's own static pods. It is zero on a worker.
	controlPlane version.Version
	// cluster is the version in kubeadm's configuration, which the first control plane's upgrade sets.
	cluster version.Version
	// apiServers are those of other nodes.
	apiServers []apiServer
	kubeProxy  version.Version // zero if it is not known
	// missedKubeadm says that kubeadm has not written this kubelet's configuration since it last changed the cluster's.
	missedKubeadm bool

	canDrain    bool
	isCordoned  bool
	isOwnCordon bool
	podsLeft    []string // those that a drain would evict

	installed map[part]manager.Package
	oldImages []manager.Package // of the minors before the target
	// isStale says that the kubelet's or the runtime's process runs a file that has since been replaced.
	isStale       map[part]bool
	isInterrupted bool

	repository manager.Switch
	offers     []manager.Package
}

type apiServer struct {
	where   string
	version version.Version
}

// part is what a package is for. A team may have given the package any name.
type part string

const (
	kubeadm     part = "kubeadm"
	images      part = "the target's images"
	imagesFront part = "kubeadm-images"
	kubelet     part = "kubelet"
	kubectl     part = "kubectl"
	kubeadmNode part = "kubeadm-node"
	criTools    part = "crictl"
	cniPlugins  part = "the CNI plugins"
	runtime     part = "the runtime"
	runc        part = "runc"
)

func (n node) isControlPlane() bool { return !n.controlPlane.IsZero() }

func (n node) isDrained() bool { return n.isCordoned && len(n.podsLeft) == 0 }

func (n node) release(p part) version.Version { return manager.Release(n.installed[p].Version) }
