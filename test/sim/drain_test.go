package sim_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"cluster-install.io/microshift-installer/test/sim"
)

func TestDrainWaitsForTheCallOfAClientThatHasGone(t *testing.T) {
	arrived, proceed := make(chan struct{}), make(chan struct{})
	f := start(t, sim.Options{Hook: func(_ context.Context, phase sim.Phase, _ sim.Call) sim.Fault {
		if phase == sim.Before {
			close(arrived)
			<-proceed
		}
		return sim.Fault{}
	}})
	client, hangUp := context.WithCancel(t.Context())
	go func() {
		<-arrived
		hangUp()
	}()
	request := must(http.NewRequestWithContext(client, http.MethodPost, f.sim.Endpoint(), strings.NewReader("Action=CreateVpc&Version=2016-11-15&CidrBlock=10.0.0.0/16")))
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+sim.AccessKey+"/20200101/"+sim.Region+"/ec2/aws4_request,")
	if response, err := new(http.Transport).RoundTrip(request); err == nil {
		response.Body.Close()
		t.Fatal("a held call was answered")
	}

	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	equal(f, "waits while the call is held", errors.Is(f.sim.Drain(brief), context.DeadlineExceeded), true)
	close(proceed)
	equal(f, "error", f.sim.Drain(t.Context()), nil)
	equal(f, "calls", f.sim.Calls(), []sim.Call{{Service: "ec2", Action: "CreateVpc", Write: true, Applied: true}})
}
