package repo

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/repo/index"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

// rollout is the files that follow the packages, in the order in which they are written.
type rollout struct {
	store    store.Store
	recovers bool               // from a publisher that died, at a time that no file tells
	hashed   []store.Document   // nothing that is live names these yet
	commit   []byte             // the signed index; nil if it stays
	previous []byte             // the signed index that it replaces
	plain    []store.Document   // keys, and indexes under their fixed names
	roots    [][]store.Document // each with its signatures
	sweeps   []sweep
	last     []store.Document // one by one, ending with index.json

	mayBeLive bool // the commit was sent, and may count even if its answer was an error
}

func (r *rollout) add(document store.Document, signatures []store.Document) {
	switch {
	case len(signatures) > 0:
		r.roots = append(r.roots, append(signatures, document))
	case store.IsHashed(document.Path):
		r.hashed = append(r.hashed, document)
	default:
		r.plain = append(r.plain, document)
	}
}

func (r *rollout) write(ctx context.Context) error {
	if err := each(ctx, r.hashed, r.put); err != nil {
		return err
	}
	if err := r.awaitNextSecond(ctx); err != nil {
		return err
	}
	// What is left takes a moment, and is better finished than interrupted.
	ctx = context.WithoutCancel(ctx)
	if r.commit != nil {
		if err := r.store.Replace(ctx, store.Document{Path: index.SignedPath, Data: r.commit}, r.previous); err != nil {
			r.mayBeLive = !errors.Is(err, syscall.ENOSPC)
			return err
		}
	}
	r.mayBeLive = true
	if err := r.goLive(ctx); err != nil {
		return fmt.Errorf("%w\nthe change is recorded, but has not reached every index; run the command again to finish it", err)
	}
	return nil
}

func (r *rollout) put(ctx context.Context, document store.Document) error {
	return r.store.Put(ctx, document.Path, store.Bytes(document.Data))
}

// awaitNextSecond keeps two changes out of one second. A web server compares whole
// seconds, and would tell a client that saw the first change that nothing is new.
func (r *rollout) awaitNextSecond(ctx context.Context) error {
	modified, err := r.store.Modified(ctx, index.JSONPath)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if r.recovers {
		modified = time.Now()
	}
	const tick = 10 * time.Millisecond // by which a file's time may lag behind the clock
	select {
	case <-time.After(min(time.Until(modified.Truncate(time.Second).Add(time.Second)), time.Second) + tick):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (r *rollout) goLive(ctx context.Context) error {
	if err := each(ctx, r.plain, r.put); err != nil {
		return err
	}
	// One root's failure must not cut another off between its two halves.
	err := each(ctx, r.roots, func(_ context.Context, root []store.Document) error { return r.store.PutTogether(ctx, root...) })
	if err != nil {
		return err
	}
	if err := each(ctx, r.sweeps, func(ctx context.Context, s sweep) error { return s.run(ctx, r.store) }); err != nil {
		return err
	}
	for _, document := range r.last {
		if err := r.put(ctx, document); err != nil {
			return err
		}
	}
	return nil
}
