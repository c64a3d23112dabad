// Command microshift-installer creates and destroys MicroShift clusters.
package main

import (
	"os"

	"cluster-install.io/microshift-installer/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
