package render

import (
	"path"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/build/plan"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/catalog/expression"
)

// unitDir is searched by every systemd, whether or not /usr is merged.
const unitDir = "/usr/lib/systemd/system"

// variables returns what a target's expressions can see. The revision is left
// out, so that a new revision changes only what its author changed.
func variables(c *catalog.Catalog, declared map[string]*catalog.Value, target plan.Target) expression.Variables {
	values := expression.Variables{}
	for name, value := range declared {
		if value.IsBool() {
			values[name] = value.Current == "true"
		} else {
			values[name] = value.Current
		}
	}

	all := expression.Variables{
		"name":            target.Package(),
		"command":         command(target.Spec),
		"version":         target.Version.String(),
		"upstreamVersion": target.Version.Upstream(),
		"arch":            string(target.Arch),
		"format":          string(target.Format),
		"maintainer":      c.Maintainer,
		"vendor":          c.Vendor,
		"unitDir":         unitDir,
		"values":          values,
	}
	if target.Kubernetes != nil {
		all["kubernetes"] = kubernetesVariables(target)
	}
	return all
}

// command is the package's name, except that a kubelet, kubeadm or kubectl in a package of another name keeps its own.
func command(spec *catalog.Spec) string {
	component := string(spec.Component())
	if slices.ContainsFunc(spec.Contents, func(c catalog.Content) bool { return c.Binary.Value != "" && path.Base(c.Dst.Value) == component }) {
		return component
	}
	return spec.Name.Value
}

func kubernetesVariables(target plan.Target) expression.Variables {
	facts, windows := target.Kubernetes, expression.Variables{}
	for component, window := range facts.Windows {
		windows[string(component)] = expression.Variables{"oldest": window.Oldest.String(), "newest": window.Newest.String()}
	}

	return expression.Variables{
		"minor":           facts.VersionFile.Minor.String(),
		"isCIBuild":       target.Version.IsCIBuild(),
		"flags":           facts.Kubelet.Flags,
		"droppedFlags":    facts.Kubelet.DroppedFlags,
		"refusesCgroupV1": facts.Kubelet.RefusesCgroupV1,
		"criSocket":       string(facts.VersionFile.CRISocket),
		"pause":           string(facts.VersionFile.Pause),
		"skew":            windows,
	}
}
