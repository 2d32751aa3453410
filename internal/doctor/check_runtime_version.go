package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// checkRuntimeVersion finds a containerd that is older than those tested with the target.
func checkRuntimeVersion(e evidence) []Finding {
	tested := testedContainerds(e)
	if len(tested) == 0 || e.containerd.IsZero() || isNewEnough(e.containerd, tested) {
		return nil
	}

	var names []string
	for _, v := range tested {
		names = append(names, v.String())
	}
	finding := Finding{
		ID:       "runtime-too-old",
		Evidence: fmt.Sprintf("containerd %s is older than the releases that are tested with Kubernetes %s.", e.containerd, e.target),
		Fix:      "Upgrade containerd to " + strings.Join(names, " or ") + ", or to a later patch of one of them.",
	}

	// The kubelet drops a runtime only with the runtime's whole major version.
	if slices.ContainsFunc(tested, func(v version.Version) bool { return v.Minor().Major <= e.containerd.Minor().Major }) {
		finding.InUpgrade = Tolerated
	}
	return []Finding{finding}
}

// runtimeNotes says why checkRuntimeVersion cannot judge this node, if it cannot.
func runtimeNotes(e evidence) []string {
	switch {
	case !e.hasTarget():
		return nil
	case len(testedContainerds(e)) == 0:
		return []string{"not checked: the catalog does not say which versions of this node's runtime suit Kubernetes " + e.target.String()}
	case e.containerd.IsZero():
		return []string{"not checked: containerd's version is not known"}
	}
	return nil
}

// testedContainerds returns the oldest release of each containerd series that is tested with the target.
// There are none without a target, or if the node has another runtime.
func testedContainerds(e evidence) []version.Version {
	versionFile, err := e.catalog.VersionFile(e.target)
	if err != nil || runtimeUnit(e.socket.Value) != containerdUnit {
		return nil
	}
	return versionFile.Containerd
}

// isNewEnough reports whether a version has reached the tested release of its own series, or the newest tested release.
func isNewEnough(installed version.Version, tested []version.Version) bool {
	if installed.Compare(slices.MaxFunc(tested, version.Version.Compare)) >= 0 {
		return true
	}
	return slices.ContainsFunc(tested, func(oldest version.Version) bool {
		return oldest.Minor() == installed.Minor() && installed.Compare(oldest) >= 0
	})
}
