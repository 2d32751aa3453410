package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

var errLockLost = errors.New("the lock could not be renewed in time, so another publisher may have it; run the command again")

// lockFile is what the lock holds. Each write has a new token, and so a new ETag.
type lockFile struct {
	Schema       int     `json:"schema"`
	Holder       string  `json:"holder"`
	Token        string  `json:"token"`
	LeaseSeconds float64 `json:"leaseSeconds"`
}

// lease is a lock that is held.
type lease struct {
	held context.Context // ends when the lock may be another's
	lose context.CancelFunc
	etag string
}

// Lock implements Store. The holder keeps rewriting the lock. One that has not changed for a
// whole lease, by the waiter's own clock, was left by a publisher that died.
func (b *Bucket) Lock(ctx context.Context, waiting func(string)) (func(), error) {
	var seen string
	var since time.Time
	for {
		data, etag, err := b.current(ctx, LockName)
		if err != nil {
			return nil, err
		}
		other := lockFile{Holder: "an unknown publisher", LeaseSeconds: b.Lease.Seconds()}
		_ = json.Unmarshal(data, &other) // a damaged lock expires like any other
		if etag != seen {
			seen, since = etag, time.Now()
		}
		if etag == "" || time.Since(since).Seconds() > other.LeaseSeconds {
			if unlock, err := b.take(ctx, etag); !errors.Is(err, errChanged) {
				return unlock, err
			}
			continue
		}
		waiting(other.Holder)
		if err := sleep(ctx, min(max(time.Since(since)/4, 50*time.Millisecond), time.Second)); err != nil {
			return nil, err
		}
	}
}

func (b *Bucket) lockDocument() Document {
	host, _ := os.Hostname()
	data, _ := json.Marshal(lockFile{1, fmt.Sprintf("process %d on %s", os.Getpid(), host), rand.Text(), b.Lease.Seconds()})
	return Document{LockName, data}
}

func (b *Bucket) take(ctx context.Context, etag string) (func(), error) {
	ctx = context.WithoutCancel(ctx) // an interrupt must not leave a lock whose fate is unknown
	etag, err := b.putIf(ctx, b.lockDocument(), etag)
	if err != nil {
		return nil, err
	}
	l := &lease{etag: etag}
	l.held, l.lose = context.WithCancel(ctx)
	b.lock = l
	renewing, stop := context.WithCancel(l.held)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		b.renew(renewing, l)
	}()
	unlock := func() {
		stop()
		<-stopped
		_ = b.Delete(ctx, LockName) // else it expires
		l.lose()
	}
	if err := b.checkConditionalWrites(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// checkConditionalWrites tries to take the lock a second time. Some stores ignore the condition.
func (b *Bucket) checkConditionalWrites(ctx context.Context) error {
	_, err := b.putIf(ctx, b.lockDocument(), "")
	if errors.Is(err, errChanged) {
		return nil
	} else if err != nil {
		return err
	}
	return fmt.Errorf("%s ignores conditional writes, so two publishers could undo each other's work; "+
		"upgrade the server, or publish to a folder and copy that", b)
}

// renew gives the lock up somewhat before another publisher may take it.
func (b *Bucket) renew(ctx context.Context, l *lease) {
	safe := b.Lease * 5 / 6
	expiry := time.AfterFunc(safe, l.lose)
	defer expiry.Stop()
	for sleep(ctx, b.Lease/6) == nil {
		sent := time.Now()
		// An unlock waits for this request. Broken off, it could still arrive and bring the lock back.
		etag, err := b.putIf(l.held, b.lockDocument(), l.etag)
		if errors.Is(err, errChanged) {
			l.lose()
		} else if err == nil {
			l.etag = etag
			expiry.Reset(safe - time.Since(sent))
		}
	}
}

// whileLocked breaks a write off when the lock is lost.
func (b *Bucket) whileLocked(ctx context.Context, write func(context.Context) error) (err error) {
	held := b.lock.held
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(held, cancel)()
	if held.Err() == nil {
		err = write(ctx)
	}
	if held.Err() != nil {
		return fmt.Errorf("%s: %w", b, errLockLost)
	}
	return err
}
