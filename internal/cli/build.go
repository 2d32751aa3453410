package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/build"
	"github.com/kubeparcel/kubeparcel/internal/build/pack"
	"github.com/kubeparcel/kubeparcel/internal/build/signature"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/sys/progress"
)

type buildCommand struct {
	selectionFlags
	request     build.Request // the flags that need no parsing go straight in here
	compression string
	require     bool
	exceptions  []string
	json        *bool
}

type buildReport struct {
	header
	Packages []pack.Result `json:"packages"`
}

func newBuild() *cobra.Command {
	b := &buildCommand{}
	command := &cobra.Command{
		Use:   "build [VERSION...]",
		Short: "Build the packages of Kubernetes versions",
		Long: `Build the packages of Kubernetes versions. A bare minor stands for the catalog's patch of it.
Without a version, the minors in kubeparcel.yaml are built. A package with a version of its own needs none.

A location is a URL or folder in the official sites' layout, a Kubernetes source build, a release
tarball, a flat folder (kubelet, kubeadm, kubectl, crictl, and the CNI plugins in cni/), or the word
"official". Several locations are tried in order. With none, the official sites are used.
A download mirror's login may be in ~/.netrc, or in the file that NETRC names.

The .sig and .cert beside a Kubernetes binary or tarball are verified: a wrong signature is refused,
and so is the download of a release that has none. For a file on disk or a vendor build, a missing
signature gets a note. The transparency log is not consulted.

Beside each package file go its manifest, its CycloneDX SBOM and its SLSA provenance.`,
		Example: `  kubeparcel build 1.34
  kubeparcel build 1.33.4 1.34.3 --arch amd64,arm64 --source https://mirror.example.org/kubernetes
  kubeparcel build 1.34.3+acme.1 --package kubelet --source ~/src/kubernetes
  kubeparcel build 1.34.3 --lock 1.34.3.lock.json --offline`,
		RunE: work(b.run),
	}
	b.add(command, hostArch)
	flags := command.Flags()
	pathFlag(command, &b.request.Out, "out", "dist", "write the packages to `DIR`")
	pathFlag(command, &b.request.CacheDir, "cache-dir", "", "keep downloads and finished packages in `DIR` (default: the user's cache folder)")
	pathFlag(command, &b.request.LockFile, "lock", "", "record what the packages are made from in `FILE` if it is new, and enforce that if it exists")
	flags.StringArrayVar(&b.request.Sources, "source", nil, "where the binaries of one package or of all are, as `[PACKAGE=]LOCATION`; may repeat")
	flags.IntVar(&b.request.Jobs, "jobs", 0, "build `N` packages at a time (default: one for each core)")
	flags.BoolVar(&b.request.Offline, "offline", false, "use no network: take downloads from the cache")
	flags.BoolVar(&b.require, "require-signatures", false, "refuse an unsigned binary if its package has a signer; =false accepts it (default: as in kubeparcel.yaml, or only for downloads of Kubernetes' releases)")
	flags.StringArrayVar(&b.exceptions, "signature-exception", nil, "take the file with this `SHA256` although its signature is wrong or missing; may repeat")
	flags.BoolVar(&b.request.KeepGoing, "keep-going", false, "leave out a Kubernetes version with a bad or missing input, and build the others (the default without a VERSION)")
	compressionFlag(command, &b.compression)
	b.json = jsonFlag(command)
	return command
}

func (b *buildCommand) run(command *cobra.Command, args []string) error {
	request, err := b.parse(args)
	if err != nil {
		return err
	}
	request.Log = command.ErrOrStderr()
	if !command.Flags().Changed("keep-going") {
		request.KeepGoing = len(args) == 0
	}
	if command.Flags().Changed("require-signatures") {
		request.RequireSignatures = catalog.Switched(b.require)
	}

	// A build that left out a companion or a release has both results and an error.
	results, err := build.Run(command.Context(), request)
	if len(results) == 0 {
		return err
	}
	return errors.Join(err, b.print(command, results))
}

func (b *buildCommand) parse(args []string) (build.Request, error) {
	request := b.request
	request.ToolVersion = toolVersion()
	if request.Jobs < 0 {
		return build.Request{}, usagef("--jobs: %d is negative", request.Jobs)
	}

	var err error
	if request.Catalog, err = b.choice(); err != nil {
		return build.Request{}, err
	}
	if request.Selection, err = b.selection(args); err != nil {
		return build.Request{}, err
	}
	if request.Compression, err = parseCompression(b.compression); err != nil {
		return build.Request{}, err
	}
	if request.SignatureExceptions, err = parseList("signature-exception", b.exceptions, nil, signature.ParseException); err != nil {
		return build.Request{}, err
	}

	return request, nil
}

func (b *buildCommand) print(command *cobra.Command, results []pack.Result) error {
	if *b.json {
		return printJSON(command, buildReport{schema1, results})
	}

	return printTable(command, []string{"TARGET", "STATUS", "SIZE", "FILE"}, results, func(r pack.Result) []string {
		return []string{r.Target, string(r.Status), progress.Size(r.Size), r.Path}
	})
}
