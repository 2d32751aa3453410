package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/diff"
	"github.com/kubeparcel/kubeparcel/internal/render"
	"github.com/kubeparcel/kubeparcel/internal/userpath"
	"github.com/kubeparcel/kubeparcel/internal/version"
)

type diffCommand struct {
	selection
	json *bool
}

type diffReport struct {
	header
	Packages []diff.Comparison `json:"packages"`
}

func newDiff() *cobra.Command {
	d := &diffCommand{}
	command := &cobra.Command{
		Use:   "diff A B",
		Short: "Show what differs between two versions' packages, or two package files",
		Long: `Show what differs between two versions' packages, or between two package files.
Versions are compared as rendered, without their binaries. A difference is not a failure: the status is 0.`,
		Example: `  kubeparcel diff 1.30 1.34 --package kubeadm --format deb
  kubeparcel diff dist/kubelet_1.34.3-1_amd64.deb dist/kubelet_1.34.3-2_amd64.deb`,
		Args: arguments(2, 2),
		RunE: work(d.run),
	}
	d.add(command)
	command.ValidArgsFunction = nil // files are as likely as minors
	d.json = jsonFlag(command)
	return command
}

func (d *diffCommand) run(command *cobra.Command, args []string) error {
	comparisons, err := d.compare(command, args[0], args[1])
	if err != nil {
		return err
	}
	if *d.json {
		return printJSON(command, diffReport{schema1, comparisons})
	}
	for _, comparison := range comparisons {
		printComparison(command, comparison)
	}
	return nil
}

func isVersion(text string) bool {
	_, err := version.MinorOf(text)
	return err == nil
}

func (d *diffCommand) compare(command *cobra.Command, a, b string) ([]diff.Comparison, error) {
	if isVersion(a) != isVersion(b) {
		return nil, usagef("give two versions or two package files; of %q and %q only one is a version", a, b)
	}
	if !isVersion(a) {
		comparison, err := diff.Files(userpath.Expand(a), userpath.Expand(b))
		return []diff.Comparison{comparison}, err
	}
	c, err := d.load()
	if err != nil {
		return nil, err
	}
	var sides [2][]*render.Package
	for i, text := range []string{a, b} {
		packages, planned, err := d.render(command, c, []string{text})
		if err != nil {
			return nil, err
		}
		for _, unpinned := range planned.Unpinned {
			printNotes(command, []string{unpinned.Error()})
		}
		sides[i] = packages
	}
	return diff.Rendered(sides[0], sides[1]), nil
}

func printComparison(command *cobra.Command, comparison diff.Comparison) {
	printf(command, "%s -> %s\n", cmp.Or(comparison.Old, "(none)"), cmp.Or(comparison.New, "(none)"))
	if len(comparison.Changes) == 0 && comparison.Old != "" && comparison.New != "" {
		printf(command, "  no difference\n")
	}
	for _, change := range comparison.Changes {
		printf(command, "  %s %s %s\n", change.Action, change.Kind, change.Name)
		if change.Old != "" {
			printf(command, "    -%s\n", change.Old)
		}
		if change.New != "" {
			printf(command, "    +%s\n", change.New)
		}
		for line := range strings.Lines(change.Patch) {
			printf(command, "    %s", line)
		}
	}
}
