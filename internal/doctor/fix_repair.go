package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
)

// repair replaces a file's text, or removes the file. The zero repair is none.
type repair struct {
	file   string
	text   string
	remove bool
}

// apply makes the repair, and returns the name under which the old file is kept.
func (r repair) apply(f *files) (string, error) {
	path := f.path(r.file)
	for i := 1; ; i++ {
		suffix := fmt.Sprintf(".backup-%d", i)
		// A hard link keeps the owner and the mode, and never overwrites an older backup.
		if err := os.Link(path, path+suffix); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}

		if r.remove {
			return r.file + suffix, os.Remove(path)
		}
		return r.file + suffix, renameio.WriteFile(path, []byte(r.text), 0o644, renameio.WithExistingPermissions())
	}
}

// kubeadmsOwnForm matches kubeadm-flags.env as kubeadm writes it. A file that someone has edited is never rewritten.
var kubeadmsOwnForm = regexp.MustCompile(`^KUBELET_KUBEADM_ARGS="((?:--[\w-]+=[^\s"'\\$]* ?)*)"\n?$`)

// withoutKubeadmFlag returns the repair that takes a flag out of kubeadm-flags.env, if that is safe.
func withoutKubeadmFlag(e evidence, name string) repair {
	m := kubeadmsOwnForm.FindStringSubmatch(e.kubeadmFlagsText)
	if m == nil {
		return repair{}
	}

	before := strings.Fields(m[1])
	after := slices.DeleteFunc(slices.Clone(before), func(flag string) bool { return strings.HasPrefix(flag, name+"=") })
	if len(after) == len(before) || len(after) == 0 && kubeadmMayNeedFlags(e) {
		return repair{}
	}
	return repair{file: kubeadmFlags, text: fmt.Sprintf("KUBELET_KUBEADM_ARGS=\"%s\"\n", strings.Join(after, " "))}
}

// kubeadmMayNeedFlags reports whether the installed kubeadm, or a later one, fails on an empty flags file.
func kubeadmMayNeedFlags(e evidence) bool {
	return slices.ContainsFunc(e.catalog.VersionFiles, func(r *catalog.VersionFile) bool {
		return !r.KubeadmNeedsFlagsUpTo.IsZero() && e.kubeadm.WithoutSuffix().Compare(r.KubeadmNeedsFlagsUpTo) <= 0
	})
}
