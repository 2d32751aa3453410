package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/layout/nodesetup"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

type repoConfigCommand struct {
	url, out, snapshot string
	minors, managers   []string
	login              bool
	json               *bool
}

type configReport struct {
	header
	repo.NodeConfig
}

func newRepoConfig() *cobra.Command {
	c := &repoConfigCommand{}
	command := &cobra.Command{
		Use:   "config REPO",
		Short: "Print or write what a node needs to use one minor",
		Long: `Print the shell lines that set a node up for one minor and install its packages. With --out, write the
key and the .sources, pin or .repo files instead, below a folder that stands for the node's root.

On a node that has joined a cluster, the lines install only the keyring, and those of another minor change nothing.
Give such a node the lines of the minor that it runs, and change its minor with kubeparcel upgrade.

Behind a password, the lines take the login from REPO_USER and REPO_PASSWORD on the node, and --out takes
it from those variables here. It goes into a file that only its owner can read, and is never printed.`,
		Example: `  kubeparcel repo config repo --url https://packages.example.org --minor 1.34 --manager apt
  kubeparcel repo config https://packages.example.org --minor 1.34 --manager dnf --out image/`,
		Args: arguments(1, 1),
		RunE: work(c.run),
	}

	flags := command.Flags()
	flags.StringVar(&c.url, "url", "", "the `URL` at which nodes find the repository (default: the one that it was published with, or REPO itself)")
	flags.StringArrayVar(&c.minors, "minor", nil, "the `MINOR`, such as 1.34 or prerelease/v1.35 (default: the only one)")
	flags.StringArrayVar(&c.managers, "manager", nil, "a comma-separated `LIST` of apt, dnf and zypper (default: all)")
	flags.StringVar(&c.snapshot, "snapshot", "", "follow the snapshot with this `NAME`, and not the live minor")
	flags.BoolVar(&c.login, "login", false, "nodes must log in (default: if REPO is an address that asks for a login)")
	completeWith(command, "manager", "apt", "dnf", "zypper")
	pathFlag(command, &c.out, "out", "", "write the files below `DIR`")
	c.json = jsonFlag(command)
	return command
}

func (c *repoConfigCommand) run(command *cobra.Command, args []string) error {
	managers, err := parseList("manager", c.managers, nodesetup.Managers(), nodesetup.ParseManager)
	if err != nil {
		return err
	}
	minors, err := parseMinors(c.minors)
	if err != nil {
		return err
	}

	request := repo.ConfigRequest{Minors: minors, Managers: managers, Snapshot: c.snapshot, URL: c.url, Out: c.out}
	if command.Flags().Changed("login") {
		request.Login = &c.login
	}

	var config repo.NodeConfig
	err = readRepo(command, args[0], func(from store.Reader) error {
		config, err = repo.Config(command.Context(), from, request)
		return err
	})
	if errors.Is(err, repo.ErrSeveralMinors) || errors.Is(err, repo.ErrBadURL) {
		return usagef("%w", err)
	}
	if err != nil {
		return err
	}

	return c.print(command, configReport{schema1, config})
}

func (c *repoConfigCommand) print(command *cobra.Command, report configReport) error {
	switch {
	case *c.json:
		return printJSON(command, report)
	case c.out != "":
		for _, path := range report.Written {
			printf(command, "%s\n", path)
		}
	default:
		for i, setup := range report.Setups {
			if i > 0 {
				printf(command, "\n")
			}
			printf(command, "# %s with %s, as root\n%s", report.Minor, setup.Manager, setup.Script)
		}
	}
	return nil
}
