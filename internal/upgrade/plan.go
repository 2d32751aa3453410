package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/upgrade/manager"
)

// Role decides what kubeadm does on a node.
type Role string

// The roles.
const (
	FirstControlPlane   Role = "first-control-plane"
	FurtherControlPlane Role = "further-control-plane"
	Worker              Role = "worker"
)

// StepID names a step. It never changes between releases.
type StepID string

// The steps, in their order.
const (
	recoverInstall   StepID = "recover"
	download         StepID = "download"
	runKubeadm       StepID = "kubeadm"
	installKubeadm   StepID = "install-kubeadm"
	checkAgain       StepID = "check"
	drain            StepID = "drain"
	awaitDrain       StepID = "stop-for-drain"
	installKubelet   StepID = "install-kubelet"
	switchRepository StepID = "switch-repository"
	restart          StepID = "restart"
	awaitReady       StepID = "await-ready"
	uncordon         StepID = "uncordon"
	removeOldImages  StepID = "remove-old-images"
)

func (id StepID) changes() bool {
	return !slices.Contains([]StepID{download, checkAgain, awaitDrain, awaitReady}, id)
}

// Step is one step of a plan.
type Step struct {
	ID          StepID `json:"id"`
	Description string `json:"description"`
	Done        bool   `json:"done"`
}

// plan holds the steps that are still due.
type plan struct {
	choice
	target version.Version
	// clusterTarget is the version of the control plane's images. It lacks a vendor's suffix where the cluster runs upstream's.
	clusterTarget version.Version
	// isHalfInstalled says that the target's kubelet is in place, but not yet its package. A package manager writes its database last.
	isHalfInstalled bool
	role            Role
	steps           []Step
}

func planFor(n node, wanted Wanted, compare func(a, b string) int) (p plan, err error) {
	if p.target, err = chooseTarget(n, wanted); err != nil {
		return p, err
	}
	if p.choice, err = choosePackages(n, p.target, compare); err != nil {
		return p, err
	}

	p.clusterTarget = p.target
	if n.cluster == n.cluster.WithoutSuffix() && !p.hasImages(n) {
		p.clusterTarget = p.target.WithoutSuffix()
	}
	p.role = p.roleOf(n)
	p.isHalfInstalled = p.isMoving(kubelet) && (n.kubeletFile.Equal(p.target) || n.kubeletFile.Equal(p.target.WithoutSuffix()))

	p.addSteps(n)
	p.addNotes(n, wanted)

	if installed := n.release(kubeadm); p.has(runKubeadm) && installed.Minor().Compare(p.target.Minor()) > 0 {
		return p, fmt.Errorf("kubeadm %s is installed, and would skip what the upgrade to %s does; install a kubeadm of %[2]s first", installed.Upstream(), p.target.Minor())
	}
	return p, nil
}

// hasImages reports whether the target's images come as a package.
func (p plan) hasImages(n node) bool { return p.isMoving(images) || n.release(images).Equal(p.target) }

func (p plan) roleOf(n node) Role {
	isAhead := func(s apiServer) bool { return s.version.Compare(p.clusterTarget) >= 0 }

	switch {
	case !n.isControlPlane():
		return Worker
	case n.cluster.Compare(p.clusterTarget) >= 0 && slices.ContainsFunc(n.apiServers, isAhead):
		return FurtherControlPlane
	}
	return FirstControlPlane
}

func (p *plan) addSteps(n node) {
	add := func(isDue bool, id StepID, format string, args ...any) {
		if isDue {
			p.steps = append(p.steps, Step{ID: id, Description: fmt.Sprintf(format, args...)})
		}
	}
	runsKubeadm, restarts := p.needsKubeadm(n), p.needsRestart(n)
	drains := restarts && !n.isDrained()
	isOwnCordon := n.isOwnCordon || drains && !n.isCordoned

	add(n.isInterrupted, recoverInstall, "finish the package manager's interrupted work")
	add(len(p.moves()) > 0 || runsKubeadm, download, "download the packages and the images")
	add(runsKubeadm, runKubeadm, "run the new kubeadm's upgrade %s", p.kubeadmVerb())
	add(p.isMoving(earlyParts...), installKubeadm, "install %s", names(p.movesOf(earlyParts)))
	add(runsKubeadm && restarts, checkAgain, "check that the new kubelet will start with what kubeadm has written")
	add(drains && n.canDrain, drain, "drain the node")
	add(drains && !n.canDrain, awaitDrain, "stop until someone has drained the node, since it has no credentials for that")
	add(p.isMoving(lateParts...), installKubelet, "install %s", names(p.movesOf(lateParts)))
	// Until the kubelet has moved, a routine upgrade from the new repository would move it out of order.
	add(n.repository.IsDue(), switchRepository, "follow %s", shown(n.repository.To))
	add(restarts, restart, "restart %s", strings.Join(p.services(n), " and "))
	add(true, awaitReady, "wait until the node is Ready at %s", p.target.Upstream())
	add(isOwnCordon && n.canDrain, uncordon, "uncordon the node")
	add(len(n.oldImages) > 0 && p.hasImages(n) && p.isClusterDone(n), removeOldImages, "remove the images of earlier minors")
}

// needsKubeadm is true until the node shows that kubeadm has come to its end. A second run does no harm.
func (p plan) needsKubeadm(n node) bool {
	isUnderWay := isBefore(n.kubelet, p.target) || isBefore(n.release(kubeadm), p.target)
	if !n.isControlPlane() {
		return isUnderWay || n.missedKubeadm && n.cluster.Compare(p.clusterTarget) == 0
	}

	if order := n.controlPlane.Compare(p.clusterTarget); order != 0 {
		return order < 0 // a control plane that is ahead only needs its kubelet to catch up
	}
	if order := n.cluster.Compare(p.clusterTarget); order != 0 {
		return order < 0
	}

	// The cordon comes after kubeadm, whose health check may not work on a lone node that is drained.
	if n.isOwnCordon {
		return false
	}
	// The last control plane's kubeadm ends with the add-ons.
	isBehind := func(s apiServer) bool { return s.version.Compare(p.clusterTarget) < 0 }
	lacksAddOns := !n.kubeProxy.IsZero() && isBefore(n.kubeProxy, p.target) && !slices.ContainsFunc(n.apiServers, isBehind)
	return isUnderWay || lacksAddOns
}

func (p plan) needsRestart(n node) bool {
	return isBefore(n.kubelet, p.target) || n.isStale[kubelet] || p.isMoving(kubelet) ||
		p.isOurRuntime && (n.isStale[runtime] || p.isMoving(runtime, kubeadmNode))
}

// services has the kubelet last, so that a kubelet at the target shows that both have been restarted.
func (p plan) services(n node) []string {
	if p.isOurRuntime {
		return []string{n.runtimeName(), "kubelet"}
	}
	return []string{"kubelet"}
}

func (p plan) kubeadmVerb() string {
	if p.role == FirstControlPlane {
		return "apply"
	}
	return "node"
}

// isClusterDone reports whether no control plane is left at an earlier minor. kube-proxy and CoreDNS move with the last one.
func (p plan) isClusterDone(n node) bool {
	return !slices.ContainsFunc(n.apiServers, func(s apiServer) bool { return s.version.Minor().Compare(p.target.Minor()) < 0 })
}

func (p *plan) addNotes(n node, wanted Wanted) {
	offered := n.versionsOn(wanted.Minor)
	if newest := offered[len(offered)-1]; wanted.Exact.IsZero() && isBefore(p.target, newest) {
		p.notes = append(p.notes, fmt.Sprintf("the repository also has %s, but the cluster is at %s; to go further, give that version in full", newest.Upstream(), n.cluster.Upstream()))
	}
	if p.role == FirstControlPlane && p.has(runKubeadm) && p.hasImages(n) {
		p.notes = append(p.notes, fmt.Sprintf("kubeadm also replaces kube-proxy and CoreDNS on the other nodes; each that has no registry needs %s %s before you go on",
			n.installed[images].Name, p.target))
	}
}

func (p plan) has(id StepID) bool {
	return slices.ContainsFunc(p.steps, func(s Step) bool { return s.ID == id })
}

func (p plan) changes() bool {
	return slices.ContainsFunc(p.steps, func(s Step) bool { return s.ID.changes() })
}

func names(moves []manager.Move) string {
	var all []string
	for _, move := range moves {
		all = append(all, move.Name)
	}
	return strings.Join(all, ", ")
}
