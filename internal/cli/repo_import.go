package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/importer"
	"github.com/kubeparcel/kubeparcel/internal/repo/sign"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/tilde"
)

type repoImportCommand struct {
	changeFlags
	to, suite                                     string
	keep                                          int
	minors, vendorKeys, packages, arches, replace []string
}

type importReport struct {
	changeReport
	Skipped   []repo.Skipped  `json:"skipped"`
	Withdrawn []state.Outcome `json:"withdrawn"`
}

func newRepoImport() *cobra.Command {
	i := &repoImportCommand{}
	command := &cobra.Command{
		Use:   "import URL --to REPO --minor MINOR --vendor-key FILE --key FILE",
		Short: "Follow a third party's apt or dnf repository",
		Long: `Copy what is new from a third party's repository into some minors. With --suite it is read as apt reads it, and otherwise as dnf does.
The vendor's key must have signed its index, and each file must have the digest that the index gives.

A package that is bad is skipped, and holds back only those that need it. The status is then 3.
What the vendor has withdrawn is reported, and stays. The repository's own packages are replaced only with --replace.`,
		Example: `  kubeparcel repo import https://example.org/v1.34/deb --suite / --package cri-o --keep 3 --vendor-key cri-o.asc --to repo --minor 1.34 --key key.asc
  kubeparcel repo import https://example.org/v1.34/rpm --package cri-o --keep 3 --vendor-key cri-o.asc --to repo --minor 1.34 --key key.asc`,
		Args: arguments(1, 1),
		RunE: work(i.run),
	}

	flags := command.Flags()
	flags.StringVar(&i.to, "to", "", "the `REPO` to import into: a folder or s3://BUCKET/PREFIX")
	minorsFlag(command, &i.minors, "import into these minors")
	flags.StringArrayVar(&i.vendorKeys, "vendor-key", nil, "trust the public keys in `FILE`; may repeat")
	flags.Var(filledValue{&i.suite, "suite"}, "suite", "apt's `SUITE`, as in sources.list: / for a flat repository, or a name such as bookworm or \"bookworm stable\"")
	flags.StringArrayVar(&i.packages, "package", nil, "take only these packages, as a comma-separated `LIST` of names that may have * and ? (default: all)")
	flags.IntVar(&i.keep, "keep", 0, "take only the newest `N` versions of each package (default: all)")
	flags.StringArrayVar(&i.arches, "arch", nil, "take only these architectures, as a comma-separated `LIST` (default: those of the minor's own packages, or all four)")
	flags.StringArrayVar(&i.replace, "replace", nil, "let the vendor's packages replace these of your own, as a comma-separated `LIST` of names")
	i.add(command)
	i.addSettings(command)
	i.addRestore(command)
	required(command, "to", "minor", "vendor-key", "key")
	return command
}

func (i *repoImportCommand) request(command *cobra.Command) (request repo.ImportRequest, err error) {
	request = repo.ImportRequest{Suite: i.suite, Keep: i.keep, Replace: commaList(i.replace)}
	if command.Flags().Changed("keep") && i.keep < 1 {
		return request, usagef("--keep must be at least 1; leave it out to take every version")
	}
	if request.Minors, err = parseMinors(i.minors); err != nil {
		return request, err
	}
	if request.Arches, err = parseList("arch", i.arches, nil, platform.ParseArch); err != nil {
		return request, err
	}
	request.Packages, err = parseList("package", i.packages, nil, func(name string) (string, error) { return name, repo.CheckNamePatterns([]string{name}) })
	if err != nil {
		return request, err
	}

	for _, file := range i.vendorKeys {
		keys, err := sign.ReadFile(tilde.Expand(file))
		if err != nil {
			return request, fmt.Errorf("--vendor-key: %w", err)
		}
		request.VendorKeys = append(request.VendorKeys, keys...)
	}
	return request, nil
}

func (i *repoImportCommand) run(command *cobra.Command, args []string) error {
	request, err := i.request(command)
	if err != nil {
		return err
	}

	var result repo.ImportResult
	to, err := i.apply(command, i.to, func(ctx context.Context, r *repo.Repository) (err error) {
		if request.From, err = openWith(store.OpenReader, args[0], r.Progress); err == nil {
			result, err = r.Import(ctx, request)
		}
		return err
	})
	if errors.Is(err, importer.ErrNoRepository) {
		return fmt.Errorf("%w; give dnf's baseurl, or the address of a line in sources.list with its suite in --suite", err)
	} else if err != nil {
		return err
	}

	if err := i.printImport(command, to, result); err != nil || len(result.Skipped) == 0 {
		return err
	}
	return errFindings
}

func (i *repoImportCommand) printImport(command *cobra.Command, to store.Store, result repo.ImportResult) error {
	if *i.json {
		return printJSON(command, importReport{i.report(result.Result), orEmpty(result.Skipped), orEmpty(result.Withdrawn)})
	}

	// A nightly run should show only what is new.
	result.Packages = slices.DeleteFunc(result.Packages, func(o state.Outcome) bool { return o.Status == state.Unchanged })
	var lines []string
	for _, o := range result.Withdrawn {
		lines = append(lines, fmt.Sprintf("withdrawn by the vendor, and still in %s: %s", o.Minor, o.ID))
	}
	for _, s := range result.Skipped {
		lines = append(lines, fmt.Sprintf("skipped for %s: %s: %s", s.Minor, s.Package, s.Reason))
	}

	if len(lines) > 0 {
		result.Advice = append(result.Advice, strings.Join(lines, "\n"))
	}
	return i.print(command, to, result.Result)
}
