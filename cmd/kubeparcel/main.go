// Kubeparcel builds Kubernetes' DEB and RPM packages, one set for each minor.
package main

import (
	"os"

	"github.com/kubeparcel/kubeparcel/internal/cli"
)

func main() { os.Exit(cli.Main()) }
