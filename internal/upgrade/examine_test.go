package upgrade

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func TestOnlyAControlPlaneThatKubeadmHasJustChangedIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		ages []time.Duration
		want time.Duration
	}{
		"never upgraded":      {nil, 0},
		"upgraded last month": {[]time.Duration{720 * time.Hour}, 0},
		"killed just now":     {[]time.Duration{time.Minute, 720 * time.Hour}, 4 * time.Minute},
		"a clock set back":    {[]time.Duration{-time.Hour}, settlingTime},
	} {
		dir := t.TempDir()
		for _, age := range c.ages {
			folder := filepath.Join(dir, age.String())
			testenv.Check(t, os.Mkdir(folder, 0o700))
			testenv.Check(t, os.Chtimes(folder, time.Time{}, time.Now().Add(-age)))
		}

		if got := settlingLeft(dir + "/*").Round(time.Minute); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
