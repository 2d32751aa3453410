package upgrade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/upgrade/program"
)

const (
	// workFolder holds the staged settings and the downloads of one run. It is not in /tmp, from which programs often may not run.
	workFolder = "/var/cache/kubeparcel-upgrade"
	lockFile   = "/run/kubeparcel-upgrade.lock"
)

// inWorkFolder does the work while no other upgrade runs, with an empty work folder that it removes afterwards.
func (u *upgrade) inWorkFolder(ctx context.Context, work func() error) error {
	if os.Geteuid() != 0 {
		return errors.New("only root can upgrade a node, or read what the plan needs; run the command with sudo")
	}
	// apt downloads as another user, and the files that packages' scripts write must be readable.
	defer syscall.Umask(syscall.Umask(0o022))

	lock, err := u.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	u.run = program.Runner{Log: u.Log, Dir: workFolder, Lock: lock}

	if err := errors.Join(os.RemoveAll(workFolder), os.MkdirAll(workFolder, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(workFolder)

	return work()
}

func (u *upgrade) lock(ctx context.Context) (*os.File, error) {
	file, err := os.OpenFile(lockFile, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}

	take := func() error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
	if take() == nil {
		return file, nil
	}

	fmt.Fprintln(u.Log, "waiting for another upgrade, or for a program that one has left running")
	if err := retry(ctx, 30*time.Minute, take); err != nil {
		return nil, errors.Join(fmt.Errorf("another process still holds %s: %w", lockFile, err), file.Close())
	}
	return file, nil
}

// retry tries until it succeeds or the time is up, and returns the last error.
func retry(ctx context.Context, patience time.Duration, try func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}

		if err := pause(ctx, 2*time.Second); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
