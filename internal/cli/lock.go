package cli

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/kubeparcel/kubeparcel/internal/lock"
	"github.com/kubeparcel/kubeparcel/internal/manifest"
	"github.com/kubeparcel/kubeparcel/internal/pack"
)

// lockFlag is build's --lock.
type lockFlag struct {
	path     string
	isNew    bool
	settings lock.Settings
}

// enforce holds the builder to the lock, if the file exists.
func (l *lockFlag) enforce(command *cobra.Command, builder *pack.Builder) error {
	if l.path == "" {
		return nil
	}
	at, err := sourceDateEpoch()
	if err != nil {
		return err
	}
	l.settings = lock.Settings{Kubeparcel: builder.Attest.Tool, Catalog: builder.Attest.CatalogDigest, Compression: builder.Compression, Time: at}
	builder.Finder.KeepInputs = true
	existing, err := lock.Read(l.path)
	if l.isNew = errors.Is(err, fs.ErrNotExist); l.isNew {
		return nil
	} else if err != nil {
		return err
	}
	builder.Finder.Locked = existing.Inputs
	notes, err := existing.Check(l.settings)
	printNotes(command, notes)
	return err
}

// record writes the lock, if the file is new.
func (l *lockFlag) record(command *cobra.Command, results []pack.Result) error {
	if !l.isNew {
		return nil
	}
	built := make([]manifest.Manifest, len(results))
	for i, result := range results {
		built[i] = result.Manifest
	}
	if err := lock.New(l.settings, built).Create(l.path); err != nil {
		return err
	}
	command.PrintErrln("wrote the new lock", l.path)
	return nil
}
