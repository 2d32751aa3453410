package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/progress"
)

type bundleReport struct {
	header
	repo.BundleReport
}

type repoBundleCommand struct {
	out, since, snapshot                  string
	minors, arches, formats, fingerprints []string
	json                                  *bool
}

func newRepoBundle() *cobra.Command {
	b := &repoBundleCommand{}
	command := &cobra.Command{
		Use:   "bundle REPO --out FILE",
		Short: "Write a repository as one file, for a site without a network",
		Long: `Write a repository or a snapshot as one tar file, with its signatures, and list what nodes still need from their
distribution. At the site, "repo promote --from FILE" checks it and takes it in. Neither needs a secret key.

With --since, the bundle holds only what the site lacks. Give it the site's index.json, with the site's mirror.json
beside it, or the last bundle that the site took in. The minors, architectures and formats that the site holds are
then always included. An index.json alone does not say which those are, so the site is taken to hold the chosen ones.`,
		Example: `  kubeparcel repo bundle repo --out first.tar --minor 1.33 --arch amd64 --format deb
  kubeparcel repo bundle repo --out next.tar --minor 1.34 --since from-site/index.json
  kubeparcel repo promote --from next.tar --to /srv/packages --fingerprint "$FINGERPRINT"`,
		Args: arguments(1, 1),
		RunE: work(b.run),
	}

	flags := command.Flags()
	pathFlag(command, &b.out, "out", "", "the tar `FILE` to write")
	pathFlag(command, &b.since, "since", "", "leave out what a site has, by its `INDEX`: its index.json, its folder or address, or its last bundle")
	flags.Var(filledValue{&b.snapshot, "snapshot"}, "snapshot", "bundle the snapshot with this `NAME`, and not the live minors")
	minorsFlag(command, &b.minors, "bundle only these minors")
	flags.StringArrayVar(&b.arches, "arch", nil, "a comma-separated `LIST` of amd64, arm64, ppc64le and s390x (default: the site's, or all)")
	flags.StringArrayVar(&b.formats, "format", nil, "a comma-separated `LIST` of deb and rpm (default: the site's, or both)")
	flags.StringArrayVar(&b.fingerprints, "fingerprint", nil, "fail unless the key with this `FINGERPRINT` signs the repository; may repeat")
	b.json = jsonFlag(command)

	completeWith(command, "arch", "amd64", "arm64", "ppc64le", "s390x")
	completeWith(command, "format", "deb", "rpm")
	required(command, "out")
	return command
}

func (b *repoBundleCommand) request() (r repo.BundleRequest, err error) {
	r.Out, r.Snapshot = b.out, b.snapshot
	if r.Minors, err = parseMinors(b.minors); err != nil {
		return r, err
	}
	if r.Platforms.Arches, err = parseList("arch", b.arches, nil, parseNodeArch); err != nil {
		return r, err
	}
	if r.Platforms.Formats, err = parseList("format", b.formats, nil, platform.ParseFormat); err != nil {
		return r, err
	}

	r.Fingerprints, err = parseFingerprints(b.fingerprints)
	return r, err
}

func parseNodeArch(text string) (platform.Arch, error) {
	arch, err := platform.ParseArch(text)
	if arch == platform.All {
		err = errors.New("packages for all architectures are always bundled; name the nodes' architectures, such as amd64,arm64")
	}
	return arch, err
}

func (b *repoBundleCommand) run(command *cobra.Command, args []string) error {
	request, err := b.request()
	if err != nil {
		return err
	}

	request.Progress = progress.New(command.ErrOrStderr())
	report, err := b.write(command.Context(), args[0], request)
	request.Progress.Close()
	if err != nil {
		return err
	}

	if *b.json {
		return printJSON(command, bundleReport{schema1, report})
	}
	return printBundle(command, report)
}

func (b *repoBundleCommand) write(ctx context.Context, location string, request repo.BundleRequest) (repo.BundleReport, error) {
	from, err := openWith(store.OpenReader, location, request.Progress)
	if err == nil && b.since != "" {
		request.Since, err = readSite(ctx, b.since, request.Progress)
	}
	if err != nil {
		return repo.BundleReport{}, err
	}
	return repo.Bundle(ctx, from, request)
}

// readSite takes a copy of an index under any name, and all that can be read as a repository.
func readSite(ctx context.Context, location string, report *progress.Reporter) (*repo.Site, error) {
	if strings.Contains(location, "://") {
		location = strings.TrimSuffix(location, "/"+state.JSONPath)
	}

	from, err := openWith(store.OpenReader, location, report)
	if errors.Is(err, store.ErrNotBundle) {
		return repo.ReadSiteIndex(ctx, filepath.Clean(location))
	} else if err != nil {
		return nil, err
	}
	return repo.ReadSite(ctx, from)
}

func printBundle(command *cobra.Command, report repo.BundleReport) error {
	if len(report.Packages) > 0 {
		err := printTable(command, []string{"MINOR", "PACKAGE", "SIZE"}, report.Packages, func(p repo.Listed) []string {
			return []string{p.Minor.String(), p.String(), progress.Size(p.Size)}
		})
		if err != nil {
			return err
		}
	} else {
		printf(command, "The site lacks no package file.\n")
	}

	if len(report.Distribution) > 0 {
		printf(command, "\nNodes also need these from their distribution, as %s in the bundle says:\n", repo.DistributionPath)
		err := printTable(command, []string{"FORMAT", "REQUIREMENT", "REQUIRED BY"}, report.Distribution, func(n repo.DistributionNeed) []string {
			return []string{string(n.Format), n.Requirement, strings.Join(n.RequiredBy, ", ")}
		})
		if err != nil {
			return err
		}
	}

	var minors []string
	for _, minor := range report.Minors {
		minors = append(minors, minor.String())
	}
	command.PrintErrf("Wrote %s (%s), with %s, %s. At the site, run:\n  kubeparcel repo promote --from %s --to DIR --fingerprint %s\n",
		report.File, progress.Size(report.Size), strings.Join(minors, " and "), report.Platforms, filepath.Base(report.File), report.Fingerprints[0])
	return nil
}
