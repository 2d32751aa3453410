// Package upgrade takes one node of a kubeadm cluster to another version.
//
// It looks at the node (look*.go), chooses the version and the packages (target.go, packages.go), plans the steps that are
// still due (plan.go), and runs them (step*.go). The middle two are pure. Nothing records how far an upgrade has come,
// so each step must be told from the node itself, and be safe to repeat.
//
// The new kubeadm runs straight from its download. So until it has done its work, the node's packages and repository are
// as they were, and a failure leaves nothing to put back.
package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/doctor"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/upgrade/manager"
	"github.com/kubeparcel/kubeparcel/internal/upgrade/program"
)

// Request says how to upgrade.
type Request struct {
	Catalog catalog.Choice
	Wanted  Wanted
	DryRun  bool

	Kubeconfig   string   // for the drain; by default the usual ones are tried
	Ignored      []string // ids of findings that are not to stop the upgrade
	KubeadmFlags []string
	DrainFlags   []string

	// Confirm is shown the plan, and says whether to go on. It is not asked if the plan changes nothing.
	Confirm func(Report) bool
	// Log gets the name of each step, and the output of the programs.
	Log io.Writer
}

// State says how far a run came.
type State string

// The states.
const (
	Planned    State = "planned"     // by a dry run, or the plan was declined
	Blocked    State = "blocked"     // by findings
	NeedsDrain State = "needs-drain" // by someone with credentials
	Failed     State = "failed"
	Done       State = "done"
)

// Report is a plan, and what has come of it.
type Report struct {
	State State           `json:"state"`
	Node  string          `json:"node,omitempty"`
	Role  Role            `json:"role,omitempty"`
	From  version.Version `json:"from,omitzero"`
	To    version.Version `json:"to,omitzero"`
	// Changed says that a step which changes the node or the cluster has begun.
	Changed  bool             `json:"changed"`
	Packages []manager.Move   `json:"packages"`
	Steps    []Step           `json:"steps"`
	Findings []doctor.Finding `json:"findings"` // those that stop the upgrade
	// OwnCordon says that the node is left with a cordon that was set for an upgrade, and not by its administrator.
	OwnCordon bool `json:"ownCordon"`
	// Next is a command that is left for a machine with credentials.
	Next  string   `json:"next,omitempty"`
	Notes []string `json:"notes"`
}

// upgrade is one run.
type upgrade struct {
	Request
	run     program.Runner
	manager manager.Manager
	cluster cluster

	node   node
	plan   plan
	report Report
}

// Run is `kubeparcel upgrade`. The report is worth printing after an error too.
func Run(ctx context.Context, request Request) (Report, error) {
	u := &upgrade{Request: request, report: Report{Packages: []manager.Move{}, Steps: []Step{}, Findings: []doctor.Finding{}, Notes: []string{}}}

	err := u.inWorkFolder(ctx, func() error {
		if err := u.prepare(ctx); err != nil {
			return err
		}
		return u.carryOut(ctx)
	})

	if stop, isStop := errors.AsType[stopped](err); isStop {
		u.report.State, err = stop.state, nil
	} else if err != nil {
		u.report.State = Failed
	}
	return u.report, err
}

// stopped ends a run that has not failed, but cannot or may not go on. The report says why.
type stopped struct{ state State }

func (s stopped) Error() string { return string(s.state) }

// prepare looks at the node and plans. It changes nothing.
func (u *upgrade) prepare(ctx context.Context) error {
	examined, err := u.examineSettled(ctx, u.Wanted.Minor, settlingLeft(manifestBackups))
	if err != nil {
		return err
	}
	if err := u.look(ctx, examined); err != nil {
		return err
	}
	if u.plan, err = planFor(u.node, u.Wanted, u.manager.Compare); err != nil {
		return err
	}

	r := &u.report
	r.Node, r.Role, r.From, r.To = u.node.name, u.plan.role, u.node.kubelet, u.plan.target
	r.Packages, r.Steps = append(r.Packages, u.plan.moves()...), u.plan.steps
	r.Notes = slices.Concat(r.Notes, u.plan.notes, examined.Notes)

	if !u.plan.changes() {
		return nil
	}
	r.Notes = append(r.Notes, u.plan.remarks(examined.Findings)...)
	return u.stopFor(u.plan.blockers(examined.Findings, u.Ignored, u.plan.has(runKubeadm)))
}

func (u *upgrade) carryOut(ctx context.Context) error {
	if u.DryRun || u.plan.changes() && !u.Confirm(u.report) {
		return stopped{Planned}
	}

	for i, step := range u.report.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		fmt.Fprintf(u.Log, "step %d of %d, %s: %s\n", i+1, len(u.report.Steps), step.ID, step.Description)

		u.report.Changed = u.report.Changed || step.ID.changes()
		if err := u.do(ctx, step.ID); err != nil {
			return fmt.Errorf("the step %s: %w\n%s", step.ID, err, u.wayOn(step.ID))
		}
		u.report.Steps[i].Done = true
	}

	u.report.State = Done
	return nil
}

func (u *upgrade) wayOn(failed StepID) string {
	if !u.report.Changed || failed == runKubeadm {
		return "This run has not changed the node's packages or its repository. When the cause is mended, run the same command again."
	}
	return "When the cause is mended, the same command goes on from here."
}

func (u *upgrade) stopFor(findings []doctor.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	u.report.Findings = findings
	return stopped{Blocked}
}

func (u *upgrade) note(format string, args ...any) {
	u.report.Notes = append(u.report.Notes, fmt.Sprintf(format, args...))
}
