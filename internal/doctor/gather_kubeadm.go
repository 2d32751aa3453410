package doctor

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// preflightError is a reason for which kubeadm would refuse to start.
type preflightError struct{ check, message string }

const leftoverCA = "FileAvailable--etc-kubernetes-pki-ca.crt"

var (
	pauseImage     = regexp.MustCompile(`(?m)^\S+/pause:\S+$`)
	kubeadmAPI     = regexp.MustCompile(`(?m)^apiVersion: kubeadm\S+$`)
	preflightFault = regexp.MustCompile(`\[ERROR ([^\]]+)\]: (.*)`)
)

// askKubeadmPause asks the installed kubeadm for its pause image. Given a version, kubeadm does not go online.
func (g *gatherer) askKubeadmPause(ctx context.Context) {
	if g.kubeadm.IsZero() {
		return
	}

	images, err := run(ctx, g.onPath("kubeadm"), "config", "images", "list", "--kubernetes-version="+g.kubeadm.Upstream())
	if g.kubeadmPause = pauseImage.FindString(images.stdout); g.kubeadmPause == "" {
		g.note("not checked: kubeadm did not name its pause image: %s", images.reason(err))
	}
}

// lookUpKubeadmPause is for an image, whose kubeadm cannot be run.
func (g *gatherer) lookUpKubeadmPause() {
	if versionFile, err := g.catalog.VersionFile(g.kubeadm.Minor()); err == nil && versionFile.Pause != "" {
		g.kubeadmPause = "pause:" + string(versionFile.Pause)
	}
}

// With this, kubeadm's checks pull no image, look up no version, and need no default route. The address is never used.
const preflightConfig = `%[1]s
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.1}
nodeRegistration: {imagePullPolicy: Never, criSocket: %[2]q}
---
%[1]s
kind: ClusterConfiguration
kubernetesVersion: %[3]s
`

// askPreflight runs kubeadm's own checks on a machine that has not joined. They write nothing.
func (g *gatherer) askPreflight(ctx context.Context) {
	const unchecked = "not checked: what would stop kubeadm init or join: %s"
	if g.inUse {
		return
	}
	if g.kubeadm.IsZero() || os.Geteuid() != 0 {
		g.note(unchecked, "that takes kubeadm, and root")
		return
	}

	kubeadm := g.onPath("kubeadm")
	defaults, err := run(ctx, kubeadm, "config", "print", "join-defaults")
	api := kubeadmAPI.FindString(defaults.stdout)
	if api == "" {
		g.note(unchecked, defaults.reason(err))
		return
	}

	said, err := question{
		words: []string{kubeadm, "init", "phase", "preflight", "--config=/dev/stdin"},
		input: fmt.Sprintf(preflightConfig, api, g.runtime.socket, g.kubeadm.Upstream()),
	}.ask(ctx)
	g.preflight = preflightErrors(said.stderr + said.stdout)
	if said.status != 0 && len(g.preflight) == 0 {
		g.note(unchecked, said.reason(err))
	}

	// Only kubeadm join checks this, and its checks cannot run without a cluster.
	if ca := clusterPKI + "/ca.crt"; g.exists(ca) && g.missing(clusterPKI+"/ca.key") {
		g.preflight = append(g.preflight, preflightError{leftoverCA, ca + " already exists"})
	}
}

func preflightErrors(output string) []preflightError {
	var errs []preflightError
	for _, m := range preflightFault.FindAllStringSubmatch(output, -1) {
		errs = append(errs, preflightError{m[1], strings.TrimSpace(m[2])})
	}
	return errs
}
