package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo/sign"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/download"
	"github.com/kubeparcel/kubeparcel/internal/sys/progress"
)

func newRepo() *cobra.Command {
	command := group("repo", "Publish and look after signed apt and dnf repositories",
		newRepoPublish(), newRepoList(), newRepoDiff(), newRepoVerify(), newRepoConfig(), newRepoRefresh(), newRepoRemove(), newRepoPromote(), newRepoBundle(),
		newRepoAdd(), newRepoImport(), newRepoAdvise(), newRepoSnapshot(), newRepoRollback(), newRepoPrune(), newRepoRepair(), newRepoFind(), newRepoServe())
	command.Long = command.Short + `.

A REPO is a folder or s3://BUCKET/PREFIX. One that is only read may also be an http or https address, or a bundle.`
	command.Example = "  kubeparcel repo publish dist --to repo --key key.asc"
	return command
}

func required(command *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = command.MarkFlagRequired(flag)
	}
}

func minorsFlag(command *cobra.Command, into *[]string, usage string) {
	command.Flags().StringArrayVar(into, "minor", nil, usage+", as a comma-separated `LIST` such as 1.34,prerelease/v1.35")
}

func parseMinors(values []string) ([]channel.Minor, error) {
	return parseList("minor", values, nil, channel.ParseMinor)
}

func parseFingerprints(values []string) ([]string, error) {
	fingerprints := make([]string, len(values))
	for i, text := range values {
		var err error
		if fingerprints[i], err = sign.ParseFingerprint(text); err != nil {
			return nil, usagef("%w", err)
		}
	}
	return fingerprints, nil
}

// openWith opens a repository's location, with retries that are reported.
func openWith[T store.Reader](open func(string, *download.Client) (T, error), location string, report *progress.Reporter) (T, error) {
	transfers, err := download.NewClient()
	if err != nil {
		var none T
		return none, err
	}

	transfers.OnRetry = func(err error) { report.Line("retrying %v", err) }
	return open(location, transfers)
}

const patternHelp = `A PACKAGE is NAME/[EPOCH:]VERSION[-REVISION][/ARCH[/FORMAT]]; what is left out matches anything.`

func parseSelection(minors, patterns []string) (selection state.Selection, err error) {
	for _, text := range patterns {
		pattern, err := state.ParsePattern(text)
		if err != nil {
			return selection, usagef("%w", err)
		}
		selection.Packages = append(selection.Packages, pattern)
	}
	selection.Minors, err = parseMinors(minors)
	return selection, err
}

// readRepo opens a repository for reading.
func readRepo(command *cobra.Command, location string, read func(store.Reader) error) error {
	report := progress.New(command.ErrOrStderr())
	defer report.Close()
	from, err := openWith(store.OpenReader, location, report)
	if err != nil {
		return err
	}
	return read(from)
}
