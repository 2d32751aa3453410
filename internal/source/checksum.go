package source

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/textfile"
)

// checksum is a SHA-256 or SHA-512 in hexadecimal, and who says so.
type checksum struct{ hex, origin string }

// checksumFile is a place where a file's checksum may be published.
type checksumFile struct {
	reference string // relative to the file
	entry     string // the file's name in a list of several
}

// checksumFiles lists the usual places, best first. Kubernetes keeps lists at the
// release's root, three folders above bin/linux/ARCH/.
func checksumFiles(filePath, fromSpec string) []checksumFile {
	name := path.Base(filePath)
	var files []checksumFile
	if fromSpec != "" {
		files = append(files, checksumFile{fromSpec, name})
	}
	for _, ending := range []string{".sha256", ".sha512", ".sha256sum"} {
		files = append(files, checksumFile{"./" + name + ending, name})
	}
	up, entry := "./", name
	if inRelease := belowReleaseRoot.FindString(filePath); inRelease != "" {
		up, entry = "../../../", inRelease
	}
	return append(files, checksumFile{up + "SHA256SUMS", entry}, checksumFile{up + "SHA512SUMS", entry})
}

var (
	belowReleaseRoot = regexp.MustCompile(`bin/linux/[^/]+/[^/]+$`)
	checksumLine     = regexp.MustCompile(`^([0-9a-fA-F]{64}|[0-9a-fA-F]{128})(?:[ \t]+\*?(.+))?$`)
)

// parseChecksum reads a bare digest, with or without a newline, or lines of digest and name.
// A list that lacks the entry is reported as missing.
func parseChecksum(data []byte, entry, origin string) (checksum, error) {
	text, err := textfile.Normalize(data)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if err != nil || !checksumLine.MatchString(strings.TrimSpace(lines[0])) {
		return checksum{}, fmt.Errorf("%s is not a checksum file: it starts with %q", origin, data[:min(len(data), 30)])
	}
	for _, line := range lines {
		m := checksumLine.FindStringSubmatch(strings.TrimSpace(line))
		if m != nil && (m[2] == entry || strings.HasSuffix(m[2], "/"+entry) || m[2] == "" && len(lines) == 1) {
			return checksum{strings.ToLower(m[1]), origin}, nil
		}
	}
	return checksum{}, missing("%s does not list %s", origin, entry)
}

func (c checksum) isSHA256() bool { return len(c.hex) == 2*sha256.Size }

// verify holds a summed file to the checksum. Only a SHA-512 takes another read.
func (c checksum) verify(f file, origin string) error {
	if c.isSHA256() {
		return c.compare(f.sum.SHA256, origin)
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	sum := sha512.New()
	if _, err := io.Copy(sum, opened); err != nil {
		return err
	}
	return c.compare(hex.EncodeToString(sum.Sum(nil)), origin)
}

func (c checksum) compare(found, origin string) error {
	if found != c.hex {
		return fmt.Errorf("%s has the checksum %s, but %s says %s; the file is damaged or was replaced", origin, found, c.origin, c.hex)
	}
	return nil
}
