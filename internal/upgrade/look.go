package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/doctor"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// look fills in u.node. The repository is asked last, once it is known that the node may go to the minor at all.
func (u *upgrade) look(ctx context.Context, examined doctor.Report) error {
	if !examined.Joined {
		return errors.New("this machine has not joined a cluster, so there is nothing to upgrade in order; point it at the minor's repository, and install its packages")
	}
	if examined.Contact.Node == "" {
		if err := u.stopFor(examined.Findings); err != nil {
			return err
		}
		return fmt.Errorf("the cluster cannot be asked about this node: %s", strings.Join(examined.Notes, "; "))
	}

	u.cluster = cluster{Contact: examined.Contact}
	u.node = node{name: examined.Contact.Node, socket: examined.CRISocket.Value}
	u.node.kubeletFile, _ = version.ParseStated(examined.Kubelet)
	for _, look := range []func(context.Context) error{u.lookAtCluster, u.lookAtControlPlane, u.lookAtPackages} {
		if err := look(ctx); err != nil {
			return err
		}
	}

	if err := checkMinor(u.node, u.Wanted.Minor); err != nil {
		return err
	}
	return u.lookAtRepository(ctx)
}

// lookAtControlPlane reads the manifests, which are the last word even while their pods restart.
func (u *upgrade) lookAtControlPlane(context.Context) error {
	var found []version.Version
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		text, err := os.ReadFile("/etc/kubernetes/manifests/" + name + ".yaml")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}

		v := imageVersion(string(text))
		if v.IsZero() { // a patch has given it an image of the site's own
			v = u.node.cluster
		}
		found = append(found, v)
	}

	if len(found) > 0 {
		u.node.controlPlane = slices.MinFunc(found, version.Version.Compare)
	}
	return nil
}

var imageTag = regexp.MustCompile(`(?m)^[^#\n]*/kube-(?:apiserver|controller-manager|scheduler|proxy)[\w-]*:(v[\w.-]+)`)

// imageVersion finds the version in the name of a control plane's image. A tag has an underscore in place of a plus.
func imageVersion(text string) version.Version {
	found := imageTag.FindStringSubmatch(text)
	if found == nil {
		return version.Version{}
	}
	v, _ := version.ParseStated(strings.ReplaceAll(found[1], "_", "+"))
	return v
}

// runsReplacedFile reports whether a process of this machine, and not of a container, runs a former file of that path.
func runsReplacedFile(path string) bool {
	own, _ := os.Readlink("/proc/self/ns/pid")
	processes, _ := filepath.Glob("/proc/[0-9]*")

	return slices.ContainsFunc(processes, func(process string) bool {
		file, _ := os.Readlink(process + "/exe")
		namespace, _ := os.Readlink(process + "/ns/pid")
		return file == path+" (deleted)" && namespace == own
	})
}
