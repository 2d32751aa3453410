package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo"
)

type repoPruneCommand struct {
	changeFlags
	keep           int
	minors, retire []string
}

func newRepoPrune() *cobra.Command {
	p := &repoPruneCommand{}
	command := &cobra.Command{
		Use:   "prune REPO --keep N --key FILE",
		Short: "Remove old versions, or retire a minor",
		Long: `Keep the newest N versions of each package in each minor, and all that those need. The others are removed
and their files deleted, and their versions are never used for other contents. A snapshot keeps all its packages.

A retired minor offers only the keyring package, so its nodes can still update without an error.
What it offered until then becomes a snapshot, and a rollback to that undoes it.`,
		Example: `  kubeparcel repo prune repo --keep 3 --key key.asc --dry-run
  kubeparcel repo prune repo --retire 1.31 --key key.asc`,
		Args: arguments(1, 1),
		RunE: work(p.run),
	}

	p.add(command)
	command.Flags().IntVar(&p.keep, "keep", 0, "keep the newest `N` versions of each package")
	minorsFlag(command, &p.minors, "apply --keep only to these minors")
	command.Flags().StringArrayVar(&p.retire, "retire", nil, "remove all packages of these minors, as a comma-separated `LIST`")
	command.MarkFlagsOneRequired("keep", "retire")
	required(command, "key")
	return command
}

func (p *repoPruneCommand) run(command *cobra.Command, args []string) (err error) {
	switch hasKeep := command.Flags().Changed("keep"); {
	case hasKeep && p.keep < 1:
		return usagef("--keep is %d, and must be at least 1; to remove all packages of a minor, give --retire", p.keep)
	case !hasKeep && len(p.minors) > 0:
		return usagef("--minor needs --keep; --retire names its own minors")
	}

	retention := repo.Retention{Keep: p.keep}
	if retention.Minors, err = parseMinors(p.minors); err != nil {
		return err
	}
	if retention.Retire, err = parseList("retire", p.retire, nil, channel.ParseMinor); err != nil {
		return err
	}
	return p.change(command, args[0], func(ctx context.Context, r *repo.Repository) (repo.Result, error) { return r.Prune(ctx, retention) })
}
