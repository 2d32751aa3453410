package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"

	"go.yaml.in/yaml/v3"

	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/sys/download"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

// Dependencies is Kubernetes' build/dependencies.yaml, which names the outside projects that a release was tested with.
type Dependencies struct {
	From     Location          // where it was read
	Versions map[string]string // by upstream's name for the project
}

// ErrNoDependencies means that no location has that file.
var ErrNoDependencies = errors.New("no source has the list of dependencies")

// Dependencies reads that file as it is at a release's tag.
func (m Markers) Dependencies(ctx context.Context, release version.Version) (Dependencies, error) {
	data, place, err := m.SourceFile(ctx, release, "build/dependencies.yaml")
	if isMissing(err) {
		return Dependencies{}, fmt.Errorf("%w: %w", ErrNoDependencies, err)
	}
	if err != nil {
		return Dependencies{}, err
	}
	return parseDependencies(data, place)
}

// SourceFile reads a file of Kubernetes' source as it is at a release's tag, from the first location that has it.
func (m Markers) SourceFile(ctx context.Context, release version.Version, file string) ([]byte, Location, error) {
	addresses := sourceAddresses("v"+release.WithoutSuffix().Upstream(), file)
	absent := missing("%s is not in %s", addresses[0].Path, prose.Or(m.Where()))

	for _, location := range m.Where() {
		for _, place := range sourcePlaces(location, addresses) {
			data, err := m.readPlace(ctx, place)
			if errors.Is(err, download.ErrForbidden) {
				absent = err
			}
			if !isMissing(err) && !errors.Is(err, fs.ErrNotExist) {
				return data, place, err
			}
		}
	}
	return nil, Location{}, absent
}

// sourceAddresses returns a file's two official addresses. A mirror of either host will do.
func sourceAddresses(tag, file string) []*url.URL {
	return []*url.URL{
		{Scheme: "https", Host: "raw.githubusercontent.com", Path: "kubernetes/kubernetes/" + tag + "/" + file},
		{Scheme: "https", Host: "github.com", Path: "kubernetes/kubernetes/raw/" + tag + "/" + file},
	}
}

func sourcePlaces(location Location, addresses []*url.URL) []Location {
	if location.isOfficial() {
		return []Location{{url: addresses[0]}}
	}

	var paths []string
	for _, address := range addresses {
		paths = append(paths, address.Path, address.Host+"/"+address.Path)
	}
	return location.below(paths...)
}

func parseDependencies(data []byte, place Location) (Dependencies, error) {
	var file struct {
		Dependencies []struct{ Name, Version string }
	}
	if err := yaml.Unmarshal(textfile.Decode(data), &file); err != nil || len(file.Dependencies) == 0 {
		return Dependencies{}, fmt.Errorf("%s is not a list of dependencies: it starts with %q; it may be an error or login page", place, data[:min(len(data), 30)])
	}

	found := Dependencies{From: place, Versions: map[string]string{}}
	for _, dependency := range file.Dependencies {
		found.Versions[dependency.Name] = dependency.Version
	}
	return found, nil
}
