//go:build !linux

package node

import "net/http"

// Serve needs Linux, as Boot does.
func (n *Node) Serve(http.Handler) string {
	n.t.Fatal("a node needs Linux")
	return ""
}

// Connect needs Linux, as Boot does.
func (n *Node) Connect(*Node) { n.t.Fatal("a node needs Linux") }
