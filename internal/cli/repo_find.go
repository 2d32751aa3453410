package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/build/attest"
	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

type repoFindCommand struct {
	minors   []string
	versions string
	json     *bool
}

type findReport struct {
	header
	Module string `json:"module"`
	repo.Found
}

func newRepoFind() *cobra.Command {
	f := &repoFindCommand{}
	command := &cobra.Command{
		Use:   "find REPO MODULE",
		Short: "List the packages that hold a Go module",
		Long: `List the packages of a repository and its snapshots that hold a Go module, going by their SBOMs. Go's own library is
the module stdlib. A package whose SBOM does not give the module's version is listed whatever the range.
A note names the packages that cannot be searched, such as those without an SBOM.`,
		Example: `  kubeparcel repo find repo golang.org/x/net --version '< 0.38.0'
  kubeparcel repo find https://packages.example.org stdlib --minor 1.34 --json`,
		Args: arguments(2, 2),
		RunE: work(f.run),
	}

	command.Flags().StringVar(&f.versions, "version", "", "list only the module's versions in this `RANGE`, such as '>= 1.2, < 1.2.8'")
	minorsFlag(command, &f.minors, "search only these minors")
	f.json = jsonFlag(command)
	return command
}

func (f *repoFindCommand) run(command *cobra.Command, args []string) error {
	q, err := f.query(args[1])
	if err != nil {
		return err
	}

	var found repo.Found
	err = readRepo(command, args[0], func(from store.Reader) error {
		found, err = repo.Find(command.Context(), from, q)
		return err
	})
	if err != nil {
		return err
	}

	printNotes(command, findNotes(q, found))
	if *f.json {
		return printJSON(command, findReport{schema1, q.Module, found})
	}
	return printTable(command, []string{"MINOR", "PACKAGE", "MODULE VERSION", "OFFERED BY"}, found.Packages, holdingRow)
}

func (f *repoFindCommand) query(module string) (q repo.Query, err error) {
	if q.Module = strings.Trim(module, " /"); q.Module == "" || strings.Contains(module, "@") {
		return q, usagef("%q is not a module's path; write it like golang.org/x/net, and give versions with --version", module)
	}
	if f.versions != "" {
		if q.Versions, err = attest.ParseModuleRange(f.versions); err != nil {
			return q, usagef("--version: %w", err)
		}
	}

	q.Minors, err = parseMinors(f.minors)
	return q, err
}

func findNotes(q repo.Query, found repo.Found) (notes []string) {
	if len(found.Similar) > 0 {
		notes = append(notes, fmt.Sprintf("no package holds a module named %s; some hold %s", q.Module, strings.Join(found.Similar, ", ")))
	}

	byReason := map[string][]string{}
	for _, h := range found.Unsearched {
		byReason[h.Unknown] = append(byReason[h.Unknown], h.Name)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		names := slices.Compact(slices.Sorted(slices.Values(byReason[reason])))
		notes = append(notes, fmt.Sprintf("%s of %s may hold it too: %s", count(len(byReason[reason]), "file"), strings.Join(names, ", "), reason))
	}
	return notes
}

func holdingRow(h repo.Holding) []string {
	var versions, places []string
	for _, v := range h.ModuleVersions {
		versions = append(versions, cmp.Or(v, "unknown"))
	}

	if h.Live {
		places = []string{"live"}
	}
	for _, name := range h.Snapshots {
		places = append(places, "snapshots/"+name)
	}
	return []string{h.Minor.String(), h.String(), strings.Join(versions, ","), strings.Join(places, ",")}
}
