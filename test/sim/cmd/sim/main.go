// Command sim runs the simulator until it is interrupted, so that a person can try the installer by hand.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"cluster-install.io/microshift-installer/test/sim"
)

const usage = `
Then try:

  bin/microshift-installer create cluster --dir %[1]s
  kubectl --kubeconfig %[2]s get pods -A
  bin/microshift-installer destroy cluster --dir %[1]s

The install-config.yaml in that directory has the only Red Hat credentials that work here.
Ctrl-C ends the simulator, and removes the directory.
`

func main() {
	provider := flag.String("provider", "aws", "the cloud that the install-config names: aws or gcp")
	flag.Parse()
	if err := run(*provider); err != nil {
		fmt.Fprintln(os.Stderr, "sim:", err)
		os.Exit(1)
	}
}

func run(provider string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s, err := sim.Start(sim.Options{Durations: sim.Brief()})
	if err != nil {
		return err
	}
	defer s.Close()
	dir, err := os.MkdirTemp("", "microshift-sim-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := sim.WriteInstallConfig(dir, "demo", provider); err != nil {
		return err
	}

	fmt.Printf("A simulated %s is running. Its machines run no MicroShift, and nothing leaves this computer.\n\nIn another shell:\n\n", strings.ToUpper(provider))
	printEnv(s.Env())
	fmt.Printf(usage, dir, filepath.Join(dir, "auth", "kubeconfig"))
	<-ctx.Done()
	fmt.Printf("\nThe simulator served %d calls, and ends with %d resources left.\n", len(s.Calls()), len(s.Resources()))
	for _, violation := range s.Violations() {
		fmt.Println("Not allowed:", violation)
	}
	return nil
}

// printEnv unsets what is empty, since not every AWS tool takes an empty variable for an absent one.
func printEnv(env []string) {
	var empty []string
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); value == "" {
			empty = append(empty, name)
		} else {
			fmt.Println("  export", variable)
		}
	}
	fmt.Println("  unset", strings.Join(empty, " "))
	// The user's real secrets would override those in the config, and be refused.
	fmt.Println("  unset MICROSHIFT_INSTALLER_PULL_SECRET MICROSHIFT_INSTALLER_RHSM_{USERNAME,PASSWORD,ORG,ACTIVATION_KEY}")
}
