package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

type repoPromoteCommand struct {
	changeFlags
	from, to             string
	minors, fingerprints []string
}

func newRepoPromote() *cobra.Command {
	p := &repoPromoteCommand{}
	command := &cobra.Command{
		Use:   "promote [PACKAGE...] --from REPO --to REPO",
		Short: "Copy what one repository lacks from another",
		Long: `Copy the packages that one repository lacks from another, once their signatures and digests are checked.

With --key, the destination is a repository of its own, as production is to staging. Without,
it is a mirror: whole minors are copied with their signatures, as an offline site needs.
A mirror's first copy from an address, a bucket or a bundle needs --fingerprint.

` + patternHelp,
		Example: `  kubeparcel repo promote --from s3://packages/staging --to s3://packages/production --key key.asc
  kubeparcel repo promote --from https://packages.example.org --to /mnt/usb/repo --minor 1.33,1.34 --fingerprint "$FINGERPRINT"`,
		RunE: work(p.run),
	}

	flags := command.Flags()
	flags.StringVar(&p.from, "from", "", "the `REPO` or bundle to copy from")
	flags.StringVar(&p.to, "to", "", "the `REPO` to copy to: a folder or s3://BUCKET/PREFIX")
	flags.StringArrayVar(&p.fingerprints, "fingerprint", nil, "trust --from if the key with this `FINGERPRINT` signs it (default: the destination's keys); may repeat")
	minorsFlag(command, &p.minors, "copy only these minors")
	p.add(command)
	p.addSettings(command)
	p.addRestore(command)
	required(command, "from", "to")
	return command
}

func (p *repoPromoteCommand) run(command *cobra.Command, args []string) error {
	selection, err := parseSelection(p.minors, args)
	if err != nil {
		return err
	}

	fingerprints, err := parseFingerprints(p.fingerprints)
	if err != nil {
		return err
	}

	isMirror := len(p.keyFiles) == 0
	if isMirror && (len(args) > 0 || p.settings.Origin != "" || p.settings.Label != "" || p.settings.Rolling != nil || len(p.restore) > 0) {
		return usagef("choosing packages, --restore, --rolling, --origin and --label need --key: without it, whole minors are copied as they are signed")
	}

	return p.change(command, p.to, func(ctx context.Context, r *repo.Repository) (repo.Result, error) {
		from, err := openWith(store.OpenReader, p.from, r.Progress)
		if err != nil {
			return repo.Result{}, err
		}
		source := repo.Source{Reader: from, Selection: selection, Fingerprints: fingerprints}
		if isMirror {
			return r.Mirror(ctx, source)
		}
		return r.Promote(ctx, source)
	})
}
