package upgrade

import (
	"fmt"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/doctor"
)

// An upgrade restarts the kubelet and the runtime, so each of doctor's warnings stops it, but for these two kinds.
var (
	// mended are those that the upgrade removes, or that only show it to be half done.
	mended = []string{
		"restart-due", "reload-due", "version-skew", "repository-other-minor", "images-not-installed", "image-unpinned",
		"cri-socket-flag-leftover", "control-plane-certificate-expiring",
	}
	// untouched are those that a restart makes no worse. They wait for a reboot or a date, or are a site's own choice.
	// doctor marks more of them as Tolerated.
	untouched = []string{
		"kubelet-disabled", "runtime-disabled", "swap-at-boot", "ip-forward-not-kept", "bridge-filter-off",
		"kubelet-certificate-expiring", "ca-certificate-expiring", "repository-key-expiring",
		"unit-not-packaged", "drop-in-shadowed", "config-dir-unread", "cri-socket-overridden",
		"pause-image-differs", "kubens-not-in-effect", "not-in-slice",
	}
)

// blockers returns the findings that the plan must not go past.
func (p plan) blockers(findings []doctor.Finding, ignored []string, isBeforeKubeadm bool) []doctor.Finding {
	if !p.has(runKubeadm) && !p.has(restart) { // no service is touched, and await-ready judges the node's health
		return nil
	}

	return slices.DeleteFunc(slices.Clone(findings), func(f doctor.Finding) bool {
		switch {
		case isPassedOver(f, ignored):
			return true
		case f.Severity == doctor.Critical:
			return false
		case f.InUpgrade == doctor.MendedByKubeadm:
			return isBeforeKubeadm
		case f.InUpgrade == doctor.MendedByInstall: // any other kubelet was put there by hand, and would be lost
			return p.isHalfInstalled
		}
		return isUntouched(f) || p.mends(f)
	})
}

// isPassedOver includes pods that get no image, since they may name a wrong one. The download shows whether the upgrade's own arrive.
func isPassedOver(f doctor.Finding, ignored []string) bool {
	return slices.Contains(ignored, f.ID) || f.ID == "images-not-arriving"
}

func (p plan) mends(f doctor.Finding) bool {
	return slices.Contains(mended, f.ID) || p.isOurRuntime && (f.ID == "runtime-too-old" || f.ID == "runtime-restart-due")
}

func isUntouched(f doctor.Finding) bool {
	return f.Severity == doctor.Warning && (f.InUpgrade == doctor.Tolerated || slices.Contains(untouched, f.ID))
}

// remarks tells of the warnings that will still be there afterwards.
func (p plan) remarks(findings []doctor.Finding) (notes []string) {
	for _, f := range findings {
		if isUntouched(f) && !p.mends(f) {
			notes = append(notes, fmt.Sprintf("%s does not stop the upgrade: %s", f.ID, f.Evidence))
		}
	}
	return notes
}

// faults returns the findings that say that the node does not work now.
func faults(findings []doctor.Finding, ignored []string) []doctor.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f doctor.Finding) bool { return f.Severity != doctor.Critical || isPassedOver(f, ignored) })
}
