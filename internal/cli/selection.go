package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/build"
)

const hostArch = "this machine's"

// selectionFlags choose the targets.
type selectionFlags struct {
	catalogFlags
	packages, arches, formats, revisions, pins []string
}

// add adds the flags to a command that follows the overlay's settings. defaultArch is what the help gives as the default of --arch.
func (s *selectionFlags) add(command *cobra.Command, defaultArch string) {
	s.addFlags(command, "default: as in kubeparcel.yaml, or ", defaultArch)
}

// addFlags adds the flags. byDefault starts what the help says about each list's default.
func (s *selectionFlags) addFlags(command *cobra.Command, byDefault, defaultArch string) {
	s.catalogFlags.add(command)

	flags := command.Flags()
	flags.StringArrayVar(&s.packages, "package", nil, "a comma-separated `LIST` of packages ("+byDefault+"the five core packages)")
	flags.StringArrayVar(&s.arches, "arch", nil, "a comma-separated `LIST` of amd64, arm64, ppc64le and s390x ("+byDefault+defaultArch+")")
	flags.StringArrayVar(&s.formats, "format", nil, "a comma-separated `LIST` of deb and rpm ("+byDefault+"both)")
	flags.StringArrayVar(&s.revisions, "revision", nil, "the revision of one package or of all, as `[PACKAGE=]N`, such as 2 or 1.1; may repeat")
	flags.StringArrayVar(&s.pins, "pin", nil, "a companion's version, as `PACKAGE=VERSION`; may repeat")

	completeWith(command, "arch", "amd64", "arm64", "ppc64le", "s390x")
	completeWith(command, "format", "deb", "rpm")
	_ = command.RegisterFlagCompletionFunc("package", s.completePackages)
	command.ValidArgsFunction = s.completeMinors
}

func (s *selectionFlags) selection(versions []string) (build.Selection, error) {
	selection := build.Selection{
		Versions:        commaList(versions),
		Packages:        commaList(s.packages),
		Arches:          commaList(s.arches),
		Formats:         commaList(s.formats),
		Revisions:       commaList(s.revisions),
		Pins:            commaList(s.pins),
		Today:           time.Now(),
		SourceDateEpoch: os.Getenv("SOURCE_DATE_EPOCH"),
	}

	// An empty value, as from an unset shell variable, must not fall back to the default.
	switch {
	case len(versions) > 0 && len(selection.Versions) == 0:
		return build.Selection{}, usagef("the version is empty; give one such as 1.34 or 1.34.3")
	case len(s.packages) > 0 && len(selection.Packages) == 0:
		return build.Selection{}, usagef("--package is empty")
	case len(s.arches) > 0 && len(selection.Arches) == 0:
		return build.Selection{}, usagef("--arch is empty")
	case len(s.formats) > 0 && len(selection.Formats) == 0:
		return build.Selection{}, usagef("--format is empty")
	}

	return selection, nil
}
