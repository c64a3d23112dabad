package aws

import (
	"fmt"
	"sync"
	"time"

	"github.com/aws/smithy-go"

	"cluster-install.io/microshift-installer/internal/wait"
	"cluster-install.io/microshift-installer/pkg/asset"
)

const (
	firstComplaint = 10 * time.Second
	nextComplaint  = time.Minute
)

// trouble tells the user of a call that keeps failing, long before its retries run out.
type trouble struct {
	observe asset.Observer

	mu sync.Mutex
	// due is when to speak of each operation whose last call failed.
	due map[string]time.Time
}

func (t *trouble) note(service, operation string, err error) {
	if err != nil {
		err = explain(&smithy.OperationError{ServiceID: service, OperationName: operation, Err: err})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch due, failing := t.due[operation]; {
	case !wait.Heals(err):
		delete(t.due, operation)
	case !failing:
		t.due[operation] = time.Now().Add(firstComplaint)
	case time.Now().After(due):
		t.due[operation] = time.Now().Add(nextComplaint)
		t.observe.Emit(asset.Event{Kind: asset.Warning, Asset: "aws", Message: fmt.Sprintf("still trying: %v", err)})
	}
}
