package release

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo"
	"github.com/kubeparcel/kubeparcel/internal/repo/sign"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// vendorRepo is an apt or dnf repository, with the minors that follow it.
type vendorRepo struct {
	address, suite string
	minors         []channel.Minor
}

// importAll follows each vendor. One that fails is reported, and stops nothing else.
func (r *run) importAll(ctx context.Context) error {
	for _, entry := range r.catalog.Imports {
		request, isWanted := r.importRequest(entry)
		if !isWanted {
			continue
		}

		var err error
		if request.VendorKeys, err = sign.ReadFile(r.catalog.Locate(entry.VendorKey)); err != nil {
			r.report.findf("Nothing was imported from %s: vendorKey: %v", entry.Name.Value, err)
			continue
		}

		r.log.Line("importing %s", entry.Name.Value)
		for _, vendor := range r.reposOf(entry) {
			if err := r.importFrom(ctx, entry.Name.Value, vendor, request); errors.Is(err, context.Canceled) {
				return err
			} else if err != nil {
				r.report.findf("Nothing was imported from %s for %s: %v", entry.Name.Value, prose.And(vendor.minors), err)
			}
		}
	}
	return ctx.Err()
}

// importRequest has what an import's repositories share. A run that names versions or packages imports only the packages that it names.
func (r *run) importRequest(entry catalog.Import) (request repo.ImportRequest, isWanted bool) {
	request = repo.ImportRequest{Packages: catalog.Words(entry.Packages), Keep: entry.Keep, Replace: catalog.Words(entry.Replace), Arches: r.planned.Wanted.Arches}
	for _, target := range r.planned.All {
		request.Own = append(request.Own, target.Package())
	}
	if !r.isNamed() {
		return request, true
	}

	request.Packages = slices.DeleteFunc(slices.Clone(r.others), func(name string) bool { return !namesPackage(entry, name) })
	return request, len(request.Packages) > 0
}

// namesPackage reports whether an import's own list has a package.
func namesPackage(entry catalog.Import, name string) bool {
	return slices.ContainsFunc(catalog.Words(entry.Packages), func(pattern string) bool {
		isMatch, _ := path.Match(pattern, name) // the import reports a malformed one
		return isMatch
	})
}

// reposOf returns each address once, so that one without ${{ minor }} is read once for all minors.
func (r *run) reposOf(entry catalog.Import) (repos []vendorRepo) {
	for _, minor := range r.minors() {
		own, faults := entry.For(minor.Minor)
		if len(faults) > 0 {
			r.report.findf("Nothing was imported from %s for %s: %v", entry.Name.Value, minor, faults.Err())
			continue
		}

		repos = withRepo(repos, r.catalog, own.APT, own.Suite.Value, minor)
		repos = withRepo(repos, r.catalog, own.DNF, "", minor)
	}
	return repos
}

func withRepo(repos []vendorRepo, c *catalog.Catalog, address catalog.Text, suite string, minor channel.Minor) []vendorRepo {
	if address.Value == "" {
		return repos
	}

	at := slices.IndexFunc(repos, func(known vendorRepo) bool { return known.address == c.Locate(address) && known.suite == suite })
	if at < 0 {
		at, repos = len(repos), append(repos, vendorRepo{address: c.Locate(address), suite: suite})
	}
	repos[at].minors = append(repos[at].minors, minor)
	return repos
}

func (r *run) importFrom(ctx context.Context, name string, vendor vendorRepo, request repo.ImportRequest) (err error) {
	if request.From, err = store.OpenReader(vendor.address, r.client); err != nil {
		return err
	}
	request.Suite, request.Minors = vendor.suite, vendor.minors

	// The advisories go along, since this may be what starts the repository.
	first := r.rings[0]
	to := r.repository(first)
	if len(first.index.Minors) == 0 {
		to.Advisories = r.catalog.Advisories
	}

	result, err := to.Import(ctx, request)
	if err != nil {
		return err
	}

	first.take(result.Result)
	r.report.WithdrawnByVendor = append(r.report.WithdrawnByVendor, result.Withdrawn...)
	for _, skipped := range result.Skipped {
		r.report.findf("Not imported from %s for %s: %s: %s", name, skipped.Minor, skipped.Package, skipped.Reason)
	}
	return nil
}
