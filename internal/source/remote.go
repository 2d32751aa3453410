package source

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/cache"
	"github.com/kubeparcel/kubeparcel/internal/digest"
	"github.com/kubeparcel/kubeparcel/internal/download"
	"github.com/kubeparcel/kubeparcel/internal/executable"
	"github.com/kubeparcel/kubeparcel/internal/progress"
)

// downloaded is the cache's record of an address.
type downloaded struct {
	SHA256   string `json:"sha256"`
	Checksum string `json:"checksum"` // as published, perhaps a SHA-512
}

func (f *Finder) lookOnOfficialSite(ctx context.Context, n need) ([]file, error) {
	address, err := url.Parse(n.URL)
	if n.URL == "" || err != nil {
		return nil, missing("%v", errNoSource)
	}
	fetched, err := f.fetch(ctx, address, n)
	if err != nil {
		return nil, err
	}
	return f.open(ctx, fetched, n, true)
}

func (f *Finder) lookOnMirror(ctx context.Context, location Location, n need) ([]file, error) {
	if name := path.Base(location.url.Path); isArchive(name) || slices.Contains(n.binaries, name) && location.Package != "" {
		return f.lookAtURL(ctx, location.url, n, location.Package != "")
	}
	first := missing("%v, so there is no path to look for on %s", errNoSource, location)
	for i, relative := range mirrorPaths(n.URL) {
		fetched, err := f.fetch(ctx, location.url.JoinPath(relative), n)
		if err == nil {
			return f.open(ctx, fetched, n, true)
		}
		if !isMissing(err) {
			return nil, err
		}
		if i == 0 {
			first = err
		}
	}
	return nil, first
}

// lookAtURL takes the binaries from the one file that an address names.
func (f *Finder) lookAtURL(ctx context.Context, address *url.URL, n need, dedicated bool) ([]file, error) {
	if path.Base(address.Path) != path.Base(n.URL) { // the spec's checksum is of another file
		n.SHA256, n.ChecksumURL = "", ""
	}
	fetched, err := f.fetch(ctx, address, n)
	if err != nil {
		return nil, err
	}
	return f.open(ctx, fetched, n, dedicated)
}

var fromVersion = regexp.MustCompile(`/v?[0-9]+\.[0-9]+\.[0-9]+[^/]*/.+$`)

// mirrorPaths lists where a mirror may keep an official file: under its whole path,
// from the version's folder on, under its host's name, or (an archive) at the top.
func mirrorPaths(officialURL string) []string {
	address, err := url.Parse(officialURL)
	if officialURL == "" || err != nil {
		return nil
	}
	paths := []string{address.Path}
	if tail := fromVersion.FindString(address.Path); tail != "" {
		paths = append(paths, tail)
	}
	paths = append(paths, "/"+address.Host+address.Path)
	if isArchive(address.Path) {
		paths = append(paths, "/"+path.Base(address.Path))
	}
	return slices.Compact(paths)
}

// fetch returns a verified copy of an address, from the cache if it is there.
func (f *Finder) fetch(ctx context.Context, address *url.URL, n need) (file, error) {
	origin := download.Redact(address)
	return f.downloads.do(origin+n.SHA256, func() (file, error) {
		index := cache.NewTable[downloaded](f.Cache, "downloads")
		before, _ := index.Get(origin)
		want, err := f.expected(ctx, address, n, before)
		if err != nil {
			return file{}, err
		}
		fetched, found := f.cached(want, before)
		if !found && f.Offline {
			return file{}, notCached(origin)
		}
		if !found {
			if fetched, err = f.download(ctx, address, want); err != nil {
				return file{}, err
			}
		}
		if now := (downloaded{fetched.sum.SHA256, want.hex}); now != before {
			index.Put(origin, now)
		}
		fetched.name, fetched.origin = path.Base(address.Path), origin
		return fetched, nil
	})
}

func notCached(origin string) error {
	return missing("%s is not in the cache, or is damaged there (run once without --offline)", origin)
}

func (f *Finder) cached(want checksum, before downloaded) (file, bool) {
	key := want.hex
	if want.hex == before.Checksum {
		key = before.SHA256
	}
	path, sum, found := f.Cache.File(key)
	return file{path: path, sum: sum}, found
}

// expected returns the checksum that a download must have.
func (f *Finder) expected(ctx context.Context, address *url.URL, n need, before downloaded) (checksum, error) {
	origin := download.Redact(address)
	switch {
	case n.SHA256 != "":
		return checksum{n.SHA256, "the spec"}, nil
	case f.Offline && before.Checksum == "":
		return checksum{}, notCached(origin)
	case f.Offline:
		return checksum{before.Checksum, "the cache"}, nil
	}
	for _, candidate := range checksumFiles(address.EscapedPath(), n.ChecksumURL) {
		sum, err := f.fetchChecksum(ctx, address, candidate)
		if !isMissing(err) {
			return sum, err
		}
	}
	return checksum{}, missing("%s is not there, or has no checksum file (.sha256, .sha512 or SHA256SUMS)", origin)
}

func (f *Finder) fetchChecksum(ctx context.Context, of *url.URL, candidate checksumFile) (checksum, error) {
	address, err := of.Parse(candidate.reference)
	if err != nil {
		return checksum{}, errors.New("source.checksumURL in the spec is not a valid address")
	}
	if address.Host == of.Host && address.RawQuery == "" {
		address.RawQuery = of.RawQuery // a mirror's access token
	}
	data, err := f.Client.Bytes(ctx, address, maxChecksumFile)
	if err != nil {
		return checksum{}, err
	}
	return parseChecksum(data, candidate.entry, download.Redact(address))
}

// download fetches a file, and lets it into the cache only once it is verified.
func (f *Finder) download(ctx context.Context, address *url.URL, want checksum) (file, error) {
	var got file
	err := f.Client.Get(ctx, address, maxDownload, func(body io.Reader, size int64) (err error) {
		task, sum := f.Progress.Start(path.Base(address.Path), size), digest.NewWriter()
		defer task.Done()
		got.path, err = f.Cache.Scratch.Write(func(to *os.File) error {
			_, err := io.Copy(io.MultiWriter(to, sum, task), body)
			return err
		})
		if got.sum = sum.Sum(); err != nil {
			return err
		}
		if !isGzip(got.path) && !startsWith(got.path, executable.Magic) {
			return errors.New("the server sent neither a Linux program nor a .tar.gz; it may be an error or login page")
		}
		return want.verify(got, "the download")
	})
	if err != nil {
		return file{}, err
	}
	got.path = f.Cache.Keep(got.path, got.sum)
	f.Progress.Line("downloaded %s (%s)", download.Redact(address), progress.Size(got.sum.Size))
	return got, nil
}
