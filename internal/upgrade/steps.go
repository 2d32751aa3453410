package upgrade

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/upgrade/manager"
)

func (u *upgrade) do(ctx context.Context, id StepID) error {
	return map[StepID]func(context.Context) error{
		recoverInstall:   func(ctx context.Context) error { return u.manager.Recover(ctx, u.node.packageNames()) },
		download:         u.download,
		runKubeadm:       u.runKubeadm,
		installKubeadm:   func(ctx context.Context) error { return u.install(ctx, earlyParts, lateParts) },
		checkAgain:       u.checkAgain,
		drain:            u.drain,
		awaitDrain:       u.stopForDrain,
		installKubelet:   func(ctx context.Context) error { return u.install(ctx, lateParts, nil) },
		switchRepository: func(context.Context) error { return u.node.repository.Make(u.manager) },
		restart:          u.restart,
		awaitReady:       u.awaitReady,
		uncordon:         u.uncordon,
		removeOldImages:  u.removeOldImages,
	}[id](ctx)
}

// install does not go by the package manager's status alone, since dnf may skip a package and still succeed.
func (u *upgrade) install(ctx context.Context, parts, later []part) error {
	moves := u.plan.movesOf(parts)
	if err := manager.MoveLocks(moves, u.plan.movesOf(later)); err != nil {
		return err
	}
	if err := u.manager.Install(ctx, moves); err != nil {
		return err
	}

	for _, move := range moves {
		p, err := u.manager.Installed(ctx, move.Name)
		if err != nil {
			return err
		}
		if p.IsPartial || u.manager.Compare(p.Version, move.To) != 0 {
			return fmt.Errorf("%s is not at %s after the install; the package manager's messages are above", move.Name, move.To)
		}
	}
	return nil
}

// checkAgain asks doctor about the files that kubeadm has just written, while the old kubelet still runs.
func (u *upgrade) checkAgain(ctx context.Context) error {
	report, err := u.examineSettled(ctx, u.Wanted.Minor, settlingTime)
	if err != nil {
		return err
	}
	return u.stopFor(u.plan.blockers(report.Findings, u.Ignored, false))
}

func (u *upgrade) restart(ctx context.Context) error {
	_, err := os.Stat("/run/systemd/system")
	hasSystemd := err == nil

	var commands [][]string
	if hasSystemd {
		commands = append(commands, []string{"systemctl", "daemon-reload"}) // upstream's packages leave that out
	}
	for _, service := range u.plan.services(u.node) {
		if hasSystemd {
			commands = append(commands, []string{"systemctl", "restart", service})
		} else {
			commands = append(commands, []string{"rc-service", service, "restart"})
		}
	}

	for _, words := range commands {
		if _, err := u.run.Ask(context.WithoutCancel(ctx), words...); err != nil {
			return err
		}
	}
	return nil
}

// awaitReady wants both the cluster's word and doctor's, since a Node stays Ready for a while after its kubelet has stopped.
func (u *upgrade) awaitReady(ctx context.Context) error {
	if err := retry(ctx, settlingTime, func() error { return u.askReady(ctx) }); err != nil {
		report, _ := u.examine(ctx, version.Minor{})
		u.report.Findings = append(u.report.Findings, faults(report.Findings, nil)...)
		return err
	}
	if u.node.isControlPlane() && u.plan.has(restart) {
		if err := pause(ctx, takeoverTime); err != nil {
			return err
		}
	}

	report, err := u.examineSettled(ctx, version.Minor{}, settlingTime)
	if err != nil {
		return err
	}
	if u.cluster.node.Spec.Unschedulable && !u.plan.has(uncordon) {
		u.report.Next, u.report.OwnCordon = "kubectl uncordon "+u.node.name, u.cluster.node.hasOwnCordon()
	}
	return u.stopFor(faults(report.Findings, u.Ignored))
}

func (u *upgrade) askReady(ctx context.Context) error {
	if err := u.cluster.readNode(ctx); err != nil {
		return err
	}

	status := u.cluster.node.Status
	if running, _ := version.ParseStated(status.NodeInfo.KubeletVersion); isBefore(running, u.plan.target) {
		return fmt.Errorf("the cluster still sees kubelet %s on this node", status.NodeInfo.KubeletVersion)
	}
	if !slices.ContainsFunc(status.Conditions, func(c condition) bool { return c.Type == "Ready" && c.Status == "True" }) {
		return fmt.Errorf("the cluster does not see %s as Ready", u.node.name)
	}
	return nil
}

func (u *upgrade) removeOldImages(context.Context) error {
	for _, p := range u.node.oldImages {
		if err := u.manager.Remove(p.Name); err != nil {
			return err
		}
	}
	return nil
}
