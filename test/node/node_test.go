package node_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/kubeparcel/kubeparcel/test/node"
)

func TestRebootKeepsTheDiskAndForgetsTheRest(t *testing.T) {
	n := node.Boot(t, node.Options{})
	n.Run("touch /etc/kept /run/lost")
	n.Reboot()
	n.Expect("ls /etc/kept /run/lost", "/etc/kept")
	n.Expect("systemctl is-system-running", "running")
	n.Expect("ls /sys/class/net", "lo")
}

func TestServeReachesTheNode(t *testing.T) {
	n := node.Boot(t, node.Options{})
	url := n.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }))
	n.Expect("curl -s "+url, "hello")
}
