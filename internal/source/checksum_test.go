package source

import (
	"strings"
	"testing"
)

func TestChecksumFormats(t *testing.T) {
	sum, other := strings.Repeat("ab", 32), strings.Repeat("cd", 32)
	for _, text := range []string{
		sum, sum + "\n", strings.ToUpper(sum) + "\r\n", sum + "  bin/kubelet\n", sum + " *./bin/kubelet",
		other + "  bin/kubelet.old\n" + other + "  xbin/kubelet\n" + sum + "  bin/kubelet",
	} {
		if got, err := parseChecksum([]byte(text), "bin/kubelet", "here"); err != nil || got.hex != sum {
			t.Errorf("%q gives %q, %v", text, got.hex, err)
		}
	}
	for _, text := range []string{"", "<html>", sum[1:], sum + "  kubeadm", sum + "\n" + other} {
		if got, err := parseChecksum([]byte(text), "kubelet", "here"); err == nil {
			t.Errorf("%q gives %q", text, got.hex)
		}
	}
}

func FuzzParseChecksum(f *testing.F) {
	f.Add([]byte(strings.Repeat("ab", 32) + "  kubelet\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := parseChecksum(data, "kubelet", "here"); err == nil && len(got.hex) != 64 && len(got.hex) != 128 {
			t.Errorf("%q is not a digest", got.hex)
		}
	})
}
