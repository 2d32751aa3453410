package doctor

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/doctor/containerd"
)

// oldShims matches the types of runc's shims that containerd 2 no longer has.
var oldShims = regexp.MustCompile(`^io\.containerd\.(runtime\.v1\.linux|runc\.v1)$`)

// checkRuntimePrograms finds a shim, or a program such as runc, that containerd is configured to call and cannot.
func checkRuntimePrograms(e evidence) []Finding {
	if e.runtime.refusal != "" {
		return nil
	}

	var findings []Finding
	for _, b := range e.runtime.means.broken {
		finding := Finding{
			ID: "runtime-program-broken", Severity: Critical,
			Evidence: fmt.Sprintf("containerd starts the pods of its handler %s with %s, which %s.", b.handler, b.name, b.fault),
		}
		finding.causes = podsDown
		if b.handler == e.runtime.settings.Default() {
			finding.Evidence = fmt.Sprintf("containerd starts every pod with %s, which %s.", b.name, b.fault)
			finding.causes |= controlPlaneDown
		}
		finding.Fix, finding.Commands = e.mendHandler(b)
		findings = append(findings, finding)
	}
	return findings
}

func (e *evidence) mendHandler(b brokenProgram) (string, []string) {
	r := e.runtime
	handler := r.next.settings.Handlers[b.handler]
	staysBroken := slices.ContainsFunc(r.next.means.broken, func(next brokenProgram) bool { return next.handler == b.handler })
	// Another shim may isolate pods in a way that runc's does not.
	wantsRunc := handler.Path == "" && (b.handler == "runc" || oldShims.MatchString(handler.Type))

	var fix string
	var commands []string
	switch {
	case !staysBroken:
		return e.restartContainerd()
	case b.mend != "":
		return "Make the program whole again.", []string{b.mend}
	case b.isShim && b.usual != "" && wantsRunc && handler.Type != containerd.RuncShim:
		return e.changeContainerd(r.files.UseShim(b.handler))
	case !b.isShim && b.usual != "" && handler.Binary != "" && handler.Binary != b.usual && b.handler == r.settings.Default():
		fix, commands = e.changeContainerd(r.files.UseBinary(b.handler, b.usual))
		return "Install the program. Or do without it, and without what it adds to " + b.usual + ", such as GPUs or isolation. " + fix, commands
	case b.name == "runc":
		return "Install the package kubernetes-runc, or the distribution's runc.", nil
	}
	return "Install the program, or correct its name in containerd's configuration and restart containerd.", nil
}
