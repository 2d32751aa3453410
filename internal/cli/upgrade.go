package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/upgrade"
)

type upgradeCommand struct {
	catalogFlags
	request upgrade.Request
	yes     bool
	json    *bool

	shownNotes int
	hasPlanned bool
}

type upgradeReport struct {
	header
	upgrade.Report
	Error string `json:"error,omitempty"`
}

func newUpgrade() *cobra.Command {
	u := &upgradeCommand{}
	command := &cobra.Command{
		Use:   "upgrade VERSION [-- KUBEADM-FLAG...]",
		Short: "Take this node to the next minor, or to a newer patch",
		Long: `Take this node to the next minor, or to a newer patch. Run it as root on each control plane in turn, and then
on each worker. It prints its plan and asks. It stops on what doctor says would break, and downloads all that it needs
before it changes anything. After a kill or a failure, the same command goes on.

A bare minor means the cluster's patch if this node has yet to reach that, and else the newest in the repository.
Flags after -- go to kubeadm upgrade. If the cluster was made with kubeadm's --patches, give that flag again.

The status is 3 if findings stop the upgrade, or if the node must first be drained from another machine.`,
		Example: `  kubeparcel upgrade 1.35
  kubeparcel upgrade 1.35.2 --dry-run
  kubeparcel upgrade 1.35 --yes --json -- --patches /etc/kubernetes/patches`,
		Args:              versionThenFlags,
		ValidArgsFunction: u.completeMinors,
		RunE:              work(u.run),
	}

	flags := command.Flags()
	u.addDir(command)
	flags.BoolVar(&u.request.DryRun, "dry-run", false, "print the plan, and change nothing")
	flags.BoolVar(&u.yes, "yes", false, "go on without asking")
	pathFlag(command, &u.request.Kubeconfig, "kubeconfig", "", "drain with the credentials in `FILE` (default: KUBECONFIG, kubeadm's admin.conf or ~/.kube/config)")
	flags.StringArrayVar(&u.request.DrainFlags, "drain-flag", nil, "give kubectl drain this `FLAG`, such as --delete-emptydir-data; may repeat")
	flags.StringArrayVar(&u.request.Ignored, "ignore", nil, "go on despite the findings with these ids, as a comma-separated `LIST`")
	u.json = jsonFlag(command)
	return command
}

func versionThenFlags(command *cobra.Command, args []string) error {
	if at := command.ArgsLenAtDash(); at >= 0 {
		args = args[:at]
	}
	return arguments(1, 1)(command, args)
}

// isWithoutEffect finds a flag with which kubeadm succeeds and upgrades nothing. The kubelet must not move after that.
func isWithoutEffect(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"--dry-run", "--help", "-h"}, name)
}

func (u *upgradeCommand) run(command *cobra.Command, args []string) (err error) {
	request := u.request
	if request.Wanted, err = upgrade.ParseWanted(args[0]); err != nil {
		return usagef("%w", err)
	}
	if at := slices.IndexFunc(args, isWithoutEffect); at >= 0 {
		return usagef("%s would keep only kubeadm from its work; put it before the --", args[at])
	}
	if request.Catalog, err = u.choice(); err != nil {
		return err
	}
	request.KubeadmFlags, request.Ignored, request.Log = args[1:], commaList(request.Ignored), command.ErrOrStderr()
	request.Confirm = func(plan upgrade.Report) bool {
		u.printPlan(command, plan)
		return u.yes || confirm(command)
	}

	report, err := upgrade.Run(command.Context(), request)
	if report.State == upgrade.Planned && !request.DryRun {
		err = errors.New("nothing was changed; answer y, or give --yes")
	}
	if err := errors.Join(err, u.print(command, report, err)); err != nil {
		return err
	}

	if report.State == upgrade.Blocked || report.State == upgrade.NeedsDrain {
		return errFindings
	}
	return nil
}

// confirm takes an interrupt, or the end of the input, for a no.
func confirm(command *cobra.Command) bool {
	command.PrintErr("Go on? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()

	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-command.Context().Done():
		return false
	}
}

// printPlan writes to stderr where stdout is kept for JSON.
func (u *upgradeCommand) printPlan(command *cobra.Command, plan upgrade.Report) {
	to := command.OutOrStdout()
	if *u.json {
		to = command.ErrOrStderr()
	}

	writePlan(to, plan)
	printNotes(command, plan.Notes)
	u.hasPlanned, u.shownNotes = true, len(plan.Notes)
}

func writePlan(to io.Writer, plan upgrade.Report) {
	fmt.Fprintf(to, "The plan for %s, a %s, from %s to %s:\n\n", plan.Node, strings.ReplaceAll(string(plan.Role), "-", " "), plan.From.Upstream(), plan.To.Upstream())
	for i, step := range plan.Steps {
		fmt.Fprintf(to, "%4d. %s\n", i+1, step.Description)
	}
	fmt.Fprintln(to)

	for _, move := range plan.Packages {
		if move.From == "" {
			fmt.Fprintf(to, "  %s: %s, which is new\n", move.Name, move.To)
		} else {
			fmt.Fprintf(to, "  %s: from %s to %s\n", move.Name, move.From, move.To)
		}
	}
	fmt.Fprintln(to)
}

func (u *upgradeCommand) print(command *cobra.Command, report upgrade.Report, failure error) error {
	if *u.json {
		result := upgradeReport{header: schema1, Report: report}
		if failure != nil {
			result.Error = failure.Error()
		}
		return printJSON(command, result)
	}

	if report.State == upgrade.Planned && !u.hasPlanned {
		u.printPlan(command, report)
	}
	printNotes(command, report.Notes[u.shownNotes:])
	for _, finding := range report.Findings {
		printFinding(command, finding)
	}

	switch report.State {
	case upgrade.Blocked:
		printf(command, "The upgrade stops for %s. Mend that and run the same command again, or go past one with --ignore ID.\n", count(len(report.Findings), "finding"))
	case upgrade.NeedsDrain:
		printf(command, "%s must be drained now. Run this where you have credentials, and then the same command here:\n  %s\n", report.Node, report.Next)
	case upgrade.Done:
		printf(command, "%s is Ready at %s.\n", report.Node, report.To.Upstream())
		if report.Next != "" {
			printf(command, "It is still cordoned. To give it pods again, run this where you have credentials:\n  %s\n", report.Next)
		}
	case upgrade.Planned, upgrade.Failed:
	}
	return nil
}
