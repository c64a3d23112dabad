//go:build integration

package node

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

// A destroy can come at any moment, and the program holds the credentials in memory.
func TestUnregisterOutlastsARegistrationUnderWay(t *testing.T) {
	t.Parallel()
	for stage, command := range map[string]string{"system": "sysctl *", "register": "subscription-manager register *"} {
		t.Run(stage, func(t *testing.T) {
			const identity = "etc/pki/consumer/cert.pem"
			h := heldAt(t, command)
			h.remove(identity)
			result := make(chan error, 1)
			go func() { result <- h.client.Unregister(t.Context()) }()
			h.await("the verb", func() bool { return !h.exists("etc/microshift-installer/secrets/rhsm-password") })
			h.remove("world/hold")
			h.must(<-result)
			h.outcome("a1")
			if _, err := os.Stat(h.path(identity)); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the node is registered after unregister (%v)", err)
			}
		})
	}
}
