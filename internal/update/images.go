package update

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/build/source"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// constantsFile is where kubeadm has its images' tags. build/dependencies.yaml names another etcd than kubeadm runs.
const constantsFile = "cmd/kubeadm/app/constants/constants.go"

const quotedTag = `"(\w[\w.-]{0,127})"`

var (
	coreDNSConstant = regexp.MustCompile(`(?m)^\s*CoreDNSVersion\s*=\s*` + quotedTag)
	pauseConstant   = regexp.MustCompile(`(?m)^\s*PauseVersion\s*=\s*` + quotedTag)
)

// etcdEntry matches a minor's entry in kubeadm's table. Its key is the minor's number, or the call that gives kubeadm's own.
func etcdEntry(minor version.Minor) *regexp.Regexp {
	return regexp.MustCompile(fmt.Sprintf(`(?m)^\s*(?:var )?SupportedEtcdVersion\s*=[^}]*?^\s*(?:%d|uint8\(getSkewedKubernetesVersion\(0\)\.Minor\(\)\))\s*:\s*%s`,
		minor.Number, quotedTag))
}

// readImages learns the tags of the patch that the minor will have, unless the catalog knows them.
func (p *Patch) readImages(ctx context.Context, markers source.Markers) {
	if _, unknown := p.versionFile.ImageTags(p.after()); unknown == nil {
		return
	}

	text, _, err := markers.SourceFile(ctx, p.after(), constantsFile)
	if err == nil {
		p.Images, err = imagesIn(string(text), p.Minor)
	}
	if err != nil {
		p.imagesProblem = err
	}
}

func imagesIn(constants string, minor version.Minor) ([]string, error) {
	var images []string
	for _, image := range []struct {
		name    string
		pattern *regexp.Regexp
	}{{"etcd", etcdEntry(minor)}, {"coredns", coreDNSConstant}, {"pause", pauseConstant}} {
		match := image.pattern.FindStringSubmatch(constants)
		if match == nil {
			return nil, fmt.Errorf("%s does not state the tag of %s in a form that this kubeparcel can read", constantsFile, image.name)
		}
		images = append(images, image.name+":"+match[1])
	}
	return images, nil
}

func (p Patch) imagesChange() change {
	return change{section: "images", key: p.after().WithoutSuffix().Upstream(), value: "[" + strings.Join(p.Images, ", ") + "]"}
}
