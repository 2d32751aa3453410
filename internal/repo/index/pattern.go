package index

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/platform"
	"github.com/kubeparcel/kubeparcel/internal/version"
)

// Pattern picks packages: PACKAGE/VERSION[-REVISION][/ARCH[/FORMAT]]. What it leaves out matches anything.
type Pattern struct {
	text string
	want ID
}

var withRevision = regexp.MustCompile(`^(.+)-([1-9][0-9]{0,8})$`)

// ParsePattern reads a pattern. It also takes apt's PACKAGE=VERSION.
func ParsePattern(text string) (Pattern, error) {
	parts := strings.Split(strings.Replace(strings.Trim(text, " /"), "=", "/", 1), "/")
	if len(parts) < 2 || len(parts) > 4 {
		return Pattern{}, fmt.Errorf("%q does not name packages; write it like kubelet/1.34.3, kubelet/1.34.3-2 or kubelet/1.34.3-2/arm64/rpm", text)
	}
	want := ID{Name: parts[0]}
	if m := withRevision.FindStringSubmatch(parts[1]); m != nil {
		parts[1] = m[1]
		want.Revision, _ = strconv.Atoi(m[2])
	}
	var errs [3]error
	want.Version, errs[0] = version.Parse(parts[1])
	if len(parts) > 2 {
		want.Arch, errs[1] = platform.ParseArch(parts[2])
	}
	if len(parts) > 3 {
		want.Format, errs[2] = platform.ParseFormat(parts[3])
	}
	return Pattern{text, want}, cmp.Or(errs[:]...)
}

func (p Pattern) String() string { return p.text }

// Matches reports whether the pattern picks the package.
func (p Pattern) Matches(id ID) bool {
	return p.want.Name == id.Name && p.want.Version.Equal(id.Version) && cmp.Or(p.want.Revision, id.Revision) == id.Revision &&
		cmp.Or(p.want.Arch, id.Arch) == id.Arch && cmp.Or(p.want.Format, id.Format) == id.Format
}
