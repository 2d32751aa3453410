package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/catalog/overlay"
	"github.com/kubeparcel/kubeparcel/internal/release/matrix"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

type matrixCommand struct {
	selectionFlags
	groupBy               []string
	ci, missingFrom, save string
	service               overlay.Service // ci, once it is parsed
	allowFailure          bool
	json                  *bool
}

func newMatrix() *cobra.Command {
	m := &matrixCommand{}
	command := &cobra.Command{
		Use:   "matrix [VERSION...]",
		Short: "Print the jobs of a release, for a CI system",
		Long: `Divide the targets of the given versions into cells. Without a version, take the minors in kubeparcel.yaml,
or else every supported one. One CI job builds each cell, with the arguments shown, and no target is in
two cells. A companion that several versions need goes into a cell named "shared".

With --ci, the result is a matrix for GitHub Actions' fromJSON, or a GitLab child pipeline.
With --json as well, the JSON has the same cells as that result.`,
		Example: `  kubeparcel matrix 1.35 1.36
  kubeparcel matrix --group-by version,arch,format --json >matrix.json
  kubeparcel matrix --missing-from https://packages.example.org --ci github --save matrix.json`,
		Args: cobra.ArbitraryArgs,
		RunE: work(m.run),
	}
	command.AddCommand(newMatrixGather(), newMatrixNotes())
	m.add(command, "all four")
	m.addDivision(command)
	flags := command.Flags()
	flags.StringVar(&m.missingFrom, "missing-from", "", "leave out what is already published in `REPO`")
	pathFlag(command, &m.save, "save", "", "also write the matrix to `FILE`, as --json prints it")
	flags.BoolVar(&m.allowFailure, "allow-failure", false, "with --ci gitlab, let the later stages run although a cell has failed")
	return command
}

// addDivision adds the flags that say how to divide the targets, and how to print the cells.
func (m *matrixCommand) addDivision(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&m.groupBy, "group-by", nil, "what gets cells of its own, as a comma-separated `LIST` of version, package, arch and format, or none (default: version,arch)")
	flags.StringVar(&m.ci, "ci", "", "print the matrix for a `SYSTEM`: github or gitlab")
	completeWith(command, "group-by", "version", "package", "arch", "format", "none")
	completeWith(command, "ci", "github", "gitlab")
	m.json = jsonFlag(command)
}

func (m *matrixCommand) run(command *cobra.Command, args []string) error {
	request, err := m.parse(args)
	if err != nil {
		return err
	}
	request.Note = noter(command)

	run := func(published store.Reader) error {
		request.MissingFrom = published
		cells, err := matrix.Run(command.Context(), request)
		if err != nil {
			return err
		}
		if m.save != "" {
			if err := cells.Save(m.save); err != nil {
				return err
			}
		}
		return m.print(command, cells, func() ([]byte, error) { return cells.GitLab(m.allowFailure) })
	}

	// An empty --missing-from, as from an unset shell variable, must fail and not build everything.
	if command.Flags().Changed("missing-from") {
		return readRepo(command, m.missingFrom, run)
	}
	return run(nil)
}

func (m *matrixCommand) parseDivision() (matrix.Request, error) {
	var err error
	if m.service, err = parseService(m.ci); err != nil {
		return matrix.Request{}, err
	}
	if m.allowFailure && m.service != overlay.GitLab {
		return matrix.Request{}, usagef("--allow-failure needs --ci gitlab")
	}

	groupBy, err := m.parseGroupBy()
	return matrix.Request{ForGitHub: m.service == overlay.GitHub, GroupBy: groupBy}, err
}

func (m *matrixCommand) parse(args []string) (matrix.Request, error) {
	request, err := m.parseDivision()
	if err != nil {
		return matrix.Request{}, err
	}
	if request.Catalog, err = m.choice(); err != nil {
		return matrix.Request{}, err
	}
	if request.Selection, err = m.selection(args); err != nil {
		return matrix.Request{}, err
	}

	return request, nil
}

func (m *matrixCommand) parseGroupBy() ([]matrix.Dimension, error) {
	if given := commaList(m.groupBy); len(given) == 1 && strings.EqualFold(given[0], "none") {
		return nil, nil
	}
	return parseList("group-by", m.groupBy, []matrix.Dimension{matrix.Version, matrix.Arch}, matrix.ParseDimension)
}

func (m *matrixCommand) print(command *cobra.Command, cells matrix.Matrix, forGitLab func() ([]byte, error)) error {
	if *m.json {
		return printJSON(command, cells)
	}
	if m.service == "" {
		return printCells(command, cells)
	}

	encode := cells.GitHub
	if m.service == overlay.GitLab {
		encode = forGitLab
	}

	text, err := encode()
	if err != nil {
		return err
	}

	_, err = command.OutOrStdout().Write(text)
	return err
}

// printCells gives each target a row. A cell's arguments are on its first row.
func printCells(command *cobra.Command, cells matrix.Matrix) error {
	var rows [][]string
	for _, cell := range cells.Cells {
		rows = append(rows, []string{cell.Name, cell.Targets[0].Target, cell.ShellArgs()})
		for _, target := range cell.Targets[1:] {
			rows = append(rows, []string{cell.Name, target.Target, ""})
		}
	}
	return printTable(command, []string{"CELL", "TARGET", "BUILD ARGUMENTS"}, rows, func(row []string) []string { return row })
}
