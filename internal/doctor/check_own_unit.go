package doctor

import (
	"fmt"
	"regexp"

	"github.com/kubeparcel/kubeparcel/internal/doctor/shell"
)

var packageVersion = regexp.MustCompile(`^(?:\d+:)?(\d+\.\d+\.\d+)`)

// checkOwnUnit finds a node on which the package is installed, and another unit or program is in use.
func checkOwnUnit(e evidence) []Finding {
	var finding Finding
	switch m := packageVersion.FindStringSubmatch(e.owner.version); {
	case e.packaged.hiddenUnit != "":
		finding = Finding{
			ID:       "unit-not-packaged",
			Evidence: fmt.Sprintf("%s hides %s and starts %s", e.setup.File, e.packaged.hiddenUnit, e.program),
			Fix:      "Move the flags that you still need to KUBELET_EXTRA_ARGS, and then set the file aside. Or remove the package.",
			Commands: []string{shell.SetAside(e.setup.File)},
		}
		if e.init == systemd {
			finding.Commands = append(finding.Commands, "systemctl daemon-reload")
		}
		if e.init == systemd && e.kubeletEnabled {
			finding.Commands = append(finding.Commands, "systemctl reenable kubelet")
		}

	case e.packaged.programUnused:
		word := e.setup.arguments()[0]
		finding = Finding{
			ID:       "program-not-packaged",
			Evidence: fmt.Sprintf("%s starts %s and not %s", word.File, e.program, packagedKubelet),
			Fix:      "Have it start " + packagedKubelet + ". Or remove the package.",
			Commands: e.edit(word.File, `(^|[= !+:-])`+regexp.QuoteMeta(word.Text)+"( |$)", `\1`+packagedKubelet+`\2`),
		}

	case m != nil && !e.kubelet.IsZero() && m[1] != threeNumbers.FindString(e.kubelet.String()):
		finding = Finding{
			ID: "program-not-packaged", InUpgrade: MendedByInstall,
			Evidence: fmt.Sprintf("%s is kubelet %s, but its package is %s %s. The next upgrade of the package replaces it.", e.program, shown(e.kubelet), e.owner.name, e.owner.version),
			Fix:      "Install the package again, or upgrade it to the version that you want.",
			Commands: []string{e.owner.reinstall},
		}
		return []Finding{finding}

	default:
		return nil
	}

	if !e.programIsThere {
		finding.Evidence += ". That program is missing."
		return []Finding{e.stopsKubelet(finding)}
	}
	if e.packaged.programUnused {
		finding.Evidence += ", so upgrades of the package do not reach this node's kubelet."
	} else {
		finding.Evidence += ". The package upgrades that program, but changes to its unit have no effect."
	}
	return []Finding{finding}
}
