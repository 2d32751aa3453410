package render

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/format/pkgfile"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/sys/spelling"
)

// The flags travel in a variable, which systemd splits at spaces and takes quotes and backslashes out of.
var flagPattern = regexp.MustCompile(`^--[a-z0-9][a-z0-9_-]*(=[^\s"'\\]*)?$`)

// The unit sets these after a package's flags, and the kubelet's package goes by them.
var unitsOwnFlags = []string{"--kubeconfig", "--bootstrap-kubeconfig", "--config", "--config-dir"}

const flagStepDir = "/usr/libexec/kubelet-flags"

// kubeletFlags resolves the spec's flags. An entry that gives the empty string is left out, so a flag can depend on a value.
func (r *renderer) kubeletFlags() []string {
	var flags []string
	for _, entry := range r.target.Spec.KubeletFlags {
		flag := r.oneLine(entry)
		name, value, _ := strings.Cut(flag, "=")
		name = strings.ReplaceAll(name, "_", "-")

		switch {
		case flag == "":
		case !flagPattern.MatchString(flag):
			r.faults.Add(entry.Pos, "kubeletFlags: %q is not one flag of the form --name=value, without spaces, quotes or backslashes; "+
				`inside [ ], put quotes around a flag that has a comma`, flag)
		case slices.Contains(unitsOwnFlags, name):
			r.faults.Add(entry.Pos, "kubeletFlags: the kubelet's unit sets %s itself; ship settings as a file in /etc/kubernetes/kubelet.conf.d", name)
		case name == "--node-labels" && reservedLabel(value) != "":
			r.faults.Add(entry.Pos, "kubeletFlags: a kubelet may not give itself the label %s, and would not start; use a prefix of your own, or kubectl label", reservedLabel(value))
		default:
			r.checkKubeletsHave(name, entry)
			flags = append(flags, flag)
		}
	}
	return flags
}

var (
	kubernetesLabel = regexp.MustCompile(`^([^/]+\.)?(kubernetes|k8s)\.io/`)
	kubeletsLabel   = regexp.MustCompile(`^([^/]+\.)?(kubelet|node)\.kubernetes\.io/|^kubernetes\.io/(hostname|arch|os)$|` +
		`^beta\.kubernetes\.io/(arch|os|instance-type)$|^(topology|failure-domain\.beta)\.kubernetes\.io/(region|zone)$`)
)

// reservedLabel returns the first label of Kubernetes' own that the kubelet refuses.
func reservedLabel(labels string) string {
	for label := range strings.SplitSeq(labels, ",") {
		if key, _, _ := strings.Cut(label, "="); kubernetesLabel.MatchString(key) && !kubeletsLabel.MatchString(key) {
			return key
		}
	}
	return ""
}

// checkKubeletsHave refuses a flag that would keep a kubelet from starting.
func (r *renderer) checkKubeletsHave(name string, entry catalog.Text) {
	var lacking, known []string
	for _, minor := range r.kubeletsBeside() {
		if flags := r.catalog.Kubelet(minor).Flags; !slices.Contains(flags, name) {
			lacking, known = append(lacking, minor.String()), flags
		}
	}
	if len(lacking) == 0 {
		return
	}

	advice := "give the package a requirement on the kubelets that have it, or list it under kubelet.addedFlags in versions/"
	if nearest, isNear := spelling.Nearest(name, known); isNear {
		advice = "did you mean " + nearest + "? If not, " + advice
	}
	r.faults.Add(entry.Pos, "kubeletFlags: kubelet %s does not start with %s; %s", strings.Join(lacking, ", "), name, advice)
}

// kubeletsBeside returns the minors whose kubelet a node may have together with the package.
func (r *renderer) kubeletsBeside() []version.Minor {
	var minors []version.Minor
	for _, versionFile := range r.catalog.VersionFiles {
		if r.isMeantFor(versionFile) && r.allowsKubelet(versionFile.Patch) {
			minors = append(minors, versionFile.Minor)
		}
	}
	return minors
}

func (r *renderer) isMeantFor(versionFile *catalog.VersionFile) bool {
	switch facts := r.target.Kubernetes; {
	case facts != nil:
		window, hasWindow := facts.Windows[skew.Kubelet]
		return versionFile == facts.VersionFile || hasWindow && window.Contains(versionFile.Minor)
	case len(r.target.For) > 0:
		return slices.ContainsFunc(r.target.For, func(v version.Version) bool { return v.Minor() == versionFile.Minor })
	}
	return slices.Contains(r.catalog.TeamVersionFiles(), versionFile)
}

func (r *renderer) allowsKubelet(v version.Version) bool {
	kubelet := pkgfile.Relation{Name: string(skew.Kubelet), Operator: "=", Version: r.catalog.Specs[string(skew.Kubelet)].Epoch.Prefix() + v.String() + "-1"}
	return !slices.ContainsFunc(r.dependencies(r.target.Spec.Requires), func(wanted pkgfile.Alternatives) bool {
		return len(wanted) == 1 && wanted[0].Name == kubelet.Name && !r.format.Satisfies(kubelet, wanted[0])
	})
}

// flagFiles returns a drop-in and its step. systemd cannot add to a variable, so each package puts its flags before what
// the variable has by then. That needs nothing of the kubelet's package, and so works with every maker's and every edition's.
func (r *renderer) flagFiles(flags []string) []File {
	if len(flags) == 0 {
		return nil
	}

	name := r.target.Package()
	step := "#!/bin/sh\npackage=" + name + "\n" + shellList("flags", []string{strings.Join(flags, " ")}) + r.supportScripts("settings/kubelet-flags.sh")
	dropIn := fmt.Sprintf(`# Gives the kubelet the flags of the package %[1]s. To do without them, put an empty file of this name into /etc.
[Service]
RuntimeDirectory=kubeparcel/flags-%[1]s
ExecStartPre=-+%[2]s/%[1]s
EnvironmentFile=-/run/kubeparcel/flags-%[1]s/kubeconfig-args.env
`, name, flagStepDir)

	return []File{
		{Path: flagStepDir, Kind: Dir, Mode: 0o755},
		{Path: flagStepDir + "/" + name, Mode: 0o755, Data: []byte(step)},
		// The name sorts last, so that it outlasts a drop-in that clears these lists.
		{Path: unitDir + "/kubelet.service.d/zz-flags-" + name + ".conf", Mode: r.kubeletUnitMode(), Data: []byte(dropIn)},
	}
}

// kubeletUnitMode is the mode that the kubelet's own spec gives its drop-ins.
func (r *renderer) kubeletUnitMode() fs.FileMode {
	if hardened := r.catalog.Values["hardened"]; hardened != nil && hardened.Current == "true" {
		return 0o600
	}
	return 0o644
}
