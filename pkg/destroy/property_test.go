package destroy_test

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/fake"
)

func destroyAll(t *testing.T, in *fake.Install) {
	t.Helper()
	in.Arm(nil)
	if _, err := in.Destroy(t.Context()); err != nil || len(in.Items()) > 0 {
		t.Fatalf("left %v, with error %v", in.Items(), err)
	}
}

func create(t *testing.T, in *fake.Install) {
	t.Helper()
	if err := in.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestDestroyAfterACreateKilledAtEveryPoint(t *testing.T) {
	fake.EachKill(t, func(t *testing.T, in *fake.Install, fuse *fake.Fuse) {
		in.Arm(fuse)
		if err := in.Create(t.Context()); errors.Is(err, fake.ErrKilled) != fuse.Blown() {
			t.Fatalf("killed is %t, and the error is %v", fuse.Blown(), err)
		}
		destroyAll(t, in)
	})
}

func TestDestroyAfterADestroyKilledAtEveryPoint(t *testing.T) {
	fake.EachKill(t, func(t *testing.T, in *fake.Install, fuse *fake.Fuse) {
		// A longer lag would only add points at which the same search is repeated.
		in.Cloud.Weather.Lag = 200 * time.Millisecond
		create(t, in)
		in.Arm(fuse)
		if _, err := in.Destroy(t.Context()); errors.Is(err, fake.ErrKilled) != fuse.Blown() {
			t.Fatalf("killed is %t, and the error is %v", fuse.Blown(), err)
		}
		destroyAll(t, in)
	})
}

func TestDestroyAfterKillsInAStorm(t *testing.T) {
	fake.EachStorm(t, 100, func(t *testing.T, in *fake.Install, random *rand.Rand) {
		for range 1 + random.IntN(3) {
			in.Arm(fake.BlowAfter(random.IntN(120)))
			_ = in.Create(t.Context())
			time.Sleep(time.Duration(random.IntN(3)) * 10 * time.Second)
		}
		for range random.IntN(3) {
			in.Arm(fake.BlowAfter(random.IntN(120)))
			if _, err := in.Destroy(t.Context()); err == nil && len(in.Items()) > 0 {
				t.Errorf("reported success and left %v", in.Items())
			}
		}
		destroyAll(t, in)
	})
}
