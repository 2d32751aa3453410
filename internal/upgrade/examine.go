package upgrade

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/doctor"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

const (
	// settlingTime is how long a node may take to be well again after kubeadm or a restart.
	settlingTime = 5 * time.Minute
	// takeoverTime lets a new kubelet begin to replace the static pods, as one of another minor may. It reports Ready before
	// it does, and an upgrade that ended then would send the next node to an API server that is about to stop.
	takeoverTime = 30 * time.Second
	// manifestBackups are the folders to which kubeadm's upgrade moves each manifest that it replaces.
	manifestBackups = "/etc/kubernetes/tmp/kubeadm-backup-manifests-*"
)

func (u *upgrade) examine(ctx context.Context, target version.Minor) (doctor.Report, error) {
	return doctor.Run(ctx, u.Catalog, doctor.Options{Target: target})
}

// examineSettled asks doctor until the node works, or until it has had its time.
func (u *upgrade) examineSettled(ctx context.Context, target version.Minor, patience time.Duration) (report doctor.Report, err error) {
	var awaited string

	_ = retry(ctx, patience, func() error {
		report, err = u.examine(ctx, target)
		found := faults(report.Findings, u.Ignored)
		if err != nil || len(found) == 0 {
			return nil
		}

		if patience > 0 && found[0].ID != awaited {
			awaited = found[0].ID
			fmt.Fprintf(u.Log, "waiting for the node to settle; doctor still finds %s\n", awaited)
		}
		return stopped{Blocked}
	})

	if err == nil {
		err = ctx.Err()
	}
	return report, err
}

// settlingLeft returns what remains of the settling time since kubeadm last replaced a manifest.
// A run that follows a killed one meets pods that are still restarting, and those need no mending.
func settlingLeft(backups string) (left time.Duration) {
	folders, _ := filepath.Glob(backups)
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil {
			left = max(left, settlingTime-time.Since(info.ModTime()))
		}
	}
	return min(left, settlingTime) // the clock may have been set back
}
