package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/release"
	"github.com/kubeparcel/kubeparcel/internal/release/matrix"
)

// jobFlags are shared by the commands that are a pipeline's jobs.
type jobFlags struct {
	orderFlags
	plan, out string
}

// addJob has no --edition, since every job must use the same one.
func (j *jobFlags) addJob(command *cobra.Command) {
	j.note = noter(command)
	pathFlag(command, &j.dir, "catalog", "", "use the overlay in `DIR` (default: KUBEPARCEL_CATALOG, or this folder if it has a kubeparcel.yaml)")
	_ = command.MarkFlagDirname("catalog")
	pathFlag(command, &j.plan, "plan", "plan", "the `DIR` that the jobs hand on")
}

func newReleasePlan() *cobra.Command {
	j, m := &jobFlags{}, &matrixCommand{}
	command := &cobra.Command{
		Use:   "plan [VERSION...]",
		Short: "Plan a release for a pipeline's jobs",
		Long: `Work out what the first ring lacks, write that into the plan's folder, and print its cells as "matrix" does.
Newer versions go into the plan, and not into the overlay. It reads the rings, and needs no key.

Then "release build" builds each cell, "release gather" prepares the install test, and "release --plan" does the rest.`,
		Example: "  kubeparcel release plan --ci github",
		Args:    cobra.ArbitraryArgs,
	}

	j.addJob(command)
	j.addOrder(command)
	command.Flags().StringArrayVar(&j.packages, "package", nil, "release only this comma-separated `LIST` of packages")
	m.addDivision(command)

	command.RunE = work(func(command *cobra.Command, args []string) error {
		division, err := m.parseDivision()
		if err != nil {
			return err
		}
		request, err := j.request(command, args)
		if err != nil {
			return err
		}

		cells, err := release.Plan(command.Context(), request, j.plan, division)
		if err != nil {
			return err
		}
		return m.print(command, cells, func() ([]byte, error) {
			return cells.GitLabWith(true, func(cell matrix.Cell) string { return "kubeparcel release build " + cell.Name })
		})
	})
	return command
}

func newReleaseBuild() *cobra.Command {
	j, b := &jobFlags{}, &buildCommand{}
	command := &cobra.Command{
		Use:     "build CELL",
		Short:   "Build one cell of a planned release",
		Long:    `Build one of the cells that "release plan" printed, with its lock in locks/. It needs neither a key nor a ring.`,
		Example: "  kubeparcel release build 1.34.3-amd64",
		Args:    arguments(1, 1),
	}

	j.addJob(command)
	pathFlag(command, &j.out, "out", "dist", "write the packages to `DIR`")
	b.json = jsonFlag(command)

	command.RunE = work(func(command *cobra.Command, args []string) error {
		request, err := j.request(command, nil)
		if err != nil {
			return err
		}

		request.Build.Out = j.out
		results, err := release.BuildCell(command.Context(), request.Build, j.plan, args[0])
		if err != nil {
			return err
		}
		return b.print(command, results)
	})
	return command
}

func newReleaseGather() *cobra.Command {
	j := &jobFlags{}
	command := &cobra.Command{
		Use:   "gather",
		Short: "Narrow a planned release to what was built, and prepare its install test",
		Long: `Leave out each Kubernetes version that lacks a package, with a note. That is not a failure: the status is 0.
For the install test, list the others' packages in the plan's install.txt, and fetch what they need from the first ring.`,
		Example: "  kubeparcel release gather",
		Args:    arguments(0, 0),
	}

	var arch string
	j.addJob(command)
	pathFlag(command, &j.out, "out", "dist", "the `DIR` with the cells' packages")
	command.Flags().Var(filledValue{&arch, "architecture"}, "arch", "the `ARCH` on which the install test runs (default: this machine's)")
	asJSON := jsonFlag(command)

	command.RunE = work(func(command *cobra.Command, _ []string) error {
		tested, err := platform.HostArch()
		if arch != "" {
			tested, err = platform.ParseArch(arch)
		}
		if err != nil {
			return usagef("--arch: %w", err)
		}
		request, err := j.request(command, nil)
		if err != nil {
			return err
		}

		request.PlanDir, request.Build.Out = j.plan, j.out
		ready, err := release.Gather(command.Context(), request, tested)
		if err != nil {
			return err
		}
		return printReady(command, ready, *asJSON)
	})
	return command
}
