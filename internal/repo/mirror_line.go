package repo

import (
	"context"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/repo/index"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

// planLine notes the files of a line that the mirror lacks.
func (m *mirroring) planLine(ctx context.Context, line index.Line) error {
	records, err := index.ReadRecords(ctx, m.from, line)
	if err != nil {
		return err
	}
	if err := m.planPackages(ctx, line); err != nil {
		return err
	}
	changed := false
	for _, file := range append(records.Indexes, line.Records) {
		document, err := index.ReadDocument(ctx, m.from, file)
		if err != nil {
			return err
		}
		signatures, err := m.source.ReadSignatures(ctx, m.from, document)
		if err != nil {
			return err
		}
		if !m.holds(ctx, append(signatures, document)...) {
			m.out.add(document, signatures)
			changed = true
		}
	}
	if changed {
		m.result.Lines = append(m.result.Lines, line.Name)
	}
	m.out.sweeps = append(m.out.sweeps, newSweep(m.source.Index, line, records))
	return nil
}

func (m *mirroring) planPackages(ctx context.Context, line index.Line) error {
	stored, err := m.Store.List(ctx, line.Name.String())
	if err != nil {
		return err
	}
	slices.Sort(stored)
	isStored := func(path string) bool { _, found := slices.BinarySearch(stored, path); return found }
	known := m.knownFiles(line)
	for _, p := range line.Packages {
		status := Unchanged
		for _, file := range p.Files() {
			// A file that the mirror's index does not list was left by an interrupted run, and may be whole.
			if !isStored(file.Path) || !known[file] && store.Check(ctx, m.Store, file.Path, file.Sum, nil) != nil {
				status, m.missing = Added, append(m.missing, file)
			}
		}
		m.result.Packages = append(m.result.Packages, Outcome{status, line.Name, p.ID, p.Path})
	}
	for _, p := range line.Removed {
		if isStored(p.Path) {
			m.result.Packages = append(m.result.Packages, Outcome{Removed, line.Name, p.ID, p.Path})
		}
	}
	return nil
}

func (m *mirroring) knownFiles(of index.Line) map[index.File]bool {
	known := map[index.File]bool{}
	if line := m.before.Mirror.Narrow(m.before.Index).Line(of.Name); line != nil {
		for _, p := range line.Packages {
			for _, file := range p.Files() {
				known[file] = true
			}
		}
	}
	return known
}
