package doctor

import (
	"context"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// Run is `kubeparcel doctor`: it loads the chosen catalog, and examines the node against it.
func Run(ctx context.Context, choice catalog.Choice, options Options) (Report, error) {
	c, err := choice.Load()
	if err != nil {
		return Report{}, err
	}

	// An edition is a state of the packaging. What is known of Kubernetes is the same for all, and the newest knows most.
	if c.Edition != catalog.NewestEdition {
		if c, _, err = catalog.LoadEdition(c.OverlayDir, catalog.NewestEdition); err != nil {
			return Report{}, err
		}
	}

	if options.Target != (version.Minor{}) {
		if _, err := c.VersionFile(options.Target); err != nil {
			return Report{}, err
		}
	}

	return Examine(ctx, c, options)
}
