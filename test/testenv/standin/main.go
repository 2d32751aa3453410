// Standin takes the place of a Kubernetes program in fast tests. It answers the two
// version commands, and otherwise waits, as a kubelet would.
package main

import (
	"os"
	"time"
)

var version string // set by the linker

func main() {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "--version":
		_, _ = os.Stdout.WriteString("Kubernetes " + version + "\n")
	case len(os.Args) > 1 && os.Args[1] == "version":
		_, _ = os.Stdout.WriteString(version + "\n")
	default:
		time.Sleep(time.Hour)
	}
}
