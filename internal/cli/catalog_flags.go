package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
)

// catalogFlags choose and adjust the catalog.
type catalogFlags struct {
	dir     string
	edition string
	sets    []string
	note    func(string)
}

// addDir adds --catalog and --edition, but not --set.
func (f *catalogFlags) addDir(command *cobra.Command) {
	f.note = noter(command)
	pathFlag(command, &f.dir, "catalog", "",
		"use the overlay in `DIR` (default: KUBEPARCEL_CATALOG, or this folder if it has a kubeparcel.yaml)")
	_ = command.MarkFlagDirname("catalog")
	command.Flags().Var(filledValue{&f.edition, "edition"}, "edition", "use edition `N` of the built-in catalog (default: the one in kubeparcel.yaml, or the newest)")
}

func (f *catalogFlags) add(command *cobra.Command) {
	f.addDir(command)
	command.Flags().StringArrayVar(&f.sets, "set", nil, "set a catalog value, the maintainer or the vendor, as `KEY=VALUE`; may repeat")
}

func (f *catalogFlags) choice() (catalog.Choice, error) {
	choice := catalog.Choice{OverlayDir: f.dir, Sets: f.sets}
	if f.dir == "" {
		var note string
		if choice.OverlayDir, note = catalog.FindOverlay(); note != "" {
			f.note(note)
		}
	}

	if f.edition == "" {
		return choice, nil
	}

	var err error
	if choice.Edition, err = catalog.ParseEdition(f.edition); err != nil {
		return catalog.Choice{}, usagef("--edition: %w", err)
	}
	return choice, nil
}

// load is for shell completion, and for the commands that only look something up in the catalog.
func (f *catalogFlags) load() (*catalog.Catalog, error) {
	choice, err := f.choice()
	if err != nil {
		return nil, err
	}
	return choice.Load()
}

// completeMinors offers the catalog's minors as arguments.
func (f *catalogFlags) completeMinors(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var minors []string
	if c, err := f.load(); err == nil {
		for _, versionFile := range c.VersionFiles {
			minors = append(minors, versionFile.Minor.String())
		}
	}
	return minors, cobra.ShellCompDirectiveNoFileComp
}

func (f *catalogFlags) completePackages(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	c, err := f.load()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return c.SpecNames(), cobra.ShellCompDirectiveNoFileComp
}
