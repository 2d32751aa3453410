package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func (n *Node) enter(args ...string) testenv.Result {
	n.t.Helper()
	command := exec.Command("nsenter", append([]string{"--all", "--target", strconv.Itoa(n.init)}, args...)...)
	command.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}
	return testenv.Run(n.t, command)
}

// Try runs a bash script on the node with stdin closed, and stops it at its first failing command.
// It runs as a unit, and so with the node's own cgroups, capabilities and environment.
// It may call the functions of kubernetes.sh.
func (n *Node) Try(script string) testenv.Result {
	n.t.Helper()
	file, err := os.CreateTemp(n.Path("/run"), "script-")
	testenv.Check(n.t, err)
	defer os.Remove(file.Name())
	_, err = file.WriteString(functions + "\nexec </dev/null\n" + script + "\n")
	testenv.Check(n.t, err)
	testenv.Check(n.t, file.Close())
	result := n.enter("systemd-run", "--quiet", "--wait", "--pipe", "--collect", "--setenv=HOME=/root",
		fmt.Sprintf("--property=RuntimeMaxSec=%.0f", 2*patience().Seconds()), "bash", "-e", "/run/"+filepath.Base(file.Name()))
	result.Command = n.Name + "# " + script
	return result
}

// Run is Try for a script that must succeed. It returns stdout without surrounding space.
func (n *Node) Run(script string) string {
	n.t.Helper()
	return strings.TrimSpace(n.Try(script).Expect(n.t, 0).Stdout)
}

// Expect fails the test unless the script prints this, whatever its status.
func (n *Node) Expect(script, want string) {
	n.t.Helper()
	if result := n.Try(script); strings.TrimSpace(result.Stdout) != want {
		n.t.Fatalf("%s\nprinted %q, not %q\n%s", result.Command, strings.TrimSpace(result.Stdout), want, result.Stderr)
	}
}

// Await runs a script until it succeeds. The loop is on the node, where a try costs least.
func (n *Node) Await(script string) {
	n.t.Helper()
	const loop = `set +e
while true; do
	said=$(exec 2>&1; set -e
%s
	)
	[ $? != 0 ] || exit 0
	[ $SECONDS -lt %.0f ] || { echo "$said"; exit 1; }
	sleep 0.3
done`
	n.Run(fmt.Sprintf(loop, script, patience().Seconds()))
}

// Path returns the host's way to a path on the node. It must hold no absolute symbolic link.
func (n *Node) Path(path string) string { return fmt.Sprintf("/proc/%d/root%s", n.init, path) }

// Write writes a file on the node, and the folders above it.
func (n *Node) Write(path, text string) {
	n.t.Helper()
	testenv.WriteFiles(n.t, n.Path("/"), path, text)
}
