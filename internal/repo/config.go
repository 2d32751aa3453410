package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/format/pkgrepo"
	"github.com/kubeparcel/kubeparcel/internal/model/channel"
	"github.com/kubeparcel/kubeparcel/internal/repo/layout/nodesetup"
	"github.com/kubeparcel/kubeparcel/internal/repo/state"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
	"github.com/kubeparcel/kubeparcel/internal/sys/prose"
)

// Mistakes in a ConfigRequest that show only once the repository has been read.
var (
	ErrSeveralMinors = errors.New("a node follows one minor")
	ErrBadURL        = errors.New("--url")
)

// ConfigRequest says which configuration a node needs.
type ConfigRequest struct {
	Minors   []channel.Minor     // one, or none if the repository has only one
	Managers []nodesetup.Manager // empty: all
	Snapshot string              // if set, the node follows this snapshot
	URL      string              // where nodes find the repository; empty: the best that is known
	Login    *bool               // whether nodes need one; nil: if the address that is read asks for one
	Out      string              // if set, the files are written below this folder
}

// NodeConfig is what a node needs in order to install from one minor.
type NodeConfig struct {
	Minor   channel.Minor     `json:"line"`
	URL     string            `json:"url"`
	Setups  []nodesetup.Setup `json:"setups"`
	Written []string          `json:"-"` // the paths below the request's Out
}

// Config returns a node's configuration for each package manager, and writes its files if asked to.
func Config(ctx context.Context, from store.Reader, request ConfigRequest) (NodeConfig, error) {
	x, minors, err := readMinors(ctx, from, request.Snapshot, request.Minors)
	if err != nil {
		return NodeConfig{}, err
	}
	if len(request.Minors) == 0 && len(minors) == 2 && minors[0].Name == channel.Rolling {
		minors = minors[1:] // a workstation asks for its line by name
	}
	if len(minors) > 1 {
		return NodeConfig{}, fmt.Errorf("%w; choose %s with --minor", ErrSeveralMinors, prose.Or(state.Names(minors)))
	}
	minor := minors[0]

	address, err := pkgrepo.ParseURL(cmp.Or(request.URL, from.NodeURL(x.URL)))
	if err != nil {
		return NodeConfig{}, fmt.Errorf("%w: %w", ErrBadURL, err)
	}
	if request.Snapshot != "" {
		address += "/" + state.SnapshotDir(request.Snapshot)
	}

	managers := request.Managers
	if len(managers) == 0 {
		managers = nodesetup.Managers()
	}
	setups := slices.DeleteFunc(nodesetup.Setups(x, minor, address, request.needsLogin(ctx, from)), func(s nodesetup.Setup) bool { return !slices.Contains(managers, s.Manager) })
	if len(setups) == 0 {
		return NodeConfig{}, fmt.Errorf("%s has no packages for %s; it has only the format %s", minor.Name, managers[0], minor.Formats())
	}

	config := NodeConfig{Minor: minor.Name, URL: address, Setups: setups}
	if request.Out != "" {
		config.Written, err = nodesetup.Write(request.Out, setups)
	}
	return config, err
}

func (r ConfigRequest) needsLogin(ctx context.Context, from store.Reader) bool {
	if r.Login != nil {
		return *r.Login
	}
	return r.URL == "" && from.NeedsLogin(ctx, state.JSONPath)
}
