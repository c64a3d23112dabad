//go:build integration

// Package integration checks the real binary against tools that others wrote: moto, kubectl and cloud-init.
package integration

import (
	"testing"

	"cluster-install.io/microshift-installer/test/moto"
)

func TestMain(m *testing.M) { moto.Main(m) }
