package update

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/kubeparcel/kubeparcel/internal/build/source"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// pauseName is the entry of build/dependencies.yaml that kubeadm's own constant is held to.
// The entry without "dependents" is the image's next tag, which may not be published yet.
const pauseName = "registry.k8s.io/pause: dependents"

// readFacts reads what Kubernetes states about each minor, at the tag of the patch that it will have.
func readFacts(ctx context.Context, markers source.Markers, patches []Patch) {
	var group sync.WaitGroup
	for i := range patches {
		group.Go(func() {
			patches[i].readFacts(ctx, markers)
			patches[i].readImages(ctx, markers)
		})
	}
	group.Wait()
}

func (p *Patch) readFacts(ctx context.Context, markers source.Markers) {
	// The pause image may still change between a pre-release and the release.
	wantsPause := p.versionFile.Pause == "" || p.Outcome == Newer && p.Catalog.IsPreRelease()

	var err error
	if p.dependencies, err = markers.Dependencies(ctx, p.after()); err == nil && wantsPause {
		err = p.takePause()
	}

	// A mirror may lack the file for a minor of which all is known.
	if err != nil && (wantsPause || !errors.Is(err, source.ErrNoDependencies)) {
		p.Problem = err.Error()
	}
}

func (p *Patch) takePause() error {
	text, isListed := p.dependencies.Versions[pauseName]
	if !isListed {
		return fmt.Errorf("%s does not list the pause image", p.dependencies.From)
	}

	var pause catalog.ImageTag
	if err := pause.UnmarshalText([]byte(text)); err != nil {
		return fmt.Errorf("%s: %w", p.dependencies.From, err)
	}
	if pause != p.versionFile.Pause {
		p.Pause = pause
	}
	return nil
}

// stated returns the release of another project that Kubernetes is tested with, or zero. The stable channel takes no pre-release.
func (p Patch) stated(name string) version.Version {
	v, err := version.Parse(p.dependencies.Versions[name])
	if name == "" || err != nil || v.IsPreRelease() {
		return version.Version{}
	}
	return v.WithoutSuffix()
}
