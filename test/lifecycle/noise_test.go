package lifecycle

import (
	"hash/fnv"
	"math/rand/v2"

	"cluster-install.io/microshift-installer/test/sim"
	"cluster-install.io/microshift-installer/test/sim/call"
)

const faultRate = 0.2

// noise spoils calls in ways that pass. It is not safe for concurrent use.
type noise struct {
	seed uint64
	// streams has one source for each action, so that a seed spoils the same calls of each
	// however the installer's goroutines interleave.
	streams map[string]*rand.Rand
	// late holds the faults that wait for their call to take effect, by its sequence number.
	late map[int]call.Kind
}

func newNoise(seed uint64) *noise {
	return &noise{seed: seed, streams: map[string]*rand.Rand{}, late: map[int]call.Kind{}}
}

func (n *noise) fault(phase sim.Phase, c sim.Call) sim.Fault {
	if phase == sim.After {
		return sim.Fault{Kind: n.late[c.Seq]}
	}
	random := n.stream(actionOf(c))
	if random.Float64() >= faultRate {
		return sim.Fault{}
	}
	early, late := []call.Kind{sim.Throttled, sim.ServerError, sim.RequestLost}, []call.Kind{sim.ServerError, sim.ReplyLost}
	if c.Service == nodeService {
		// A verb that fails is the node's verdict. What passes there is a dropped connection.
		early, late = []call.Kind{sim.RequestLost}, []call.Kind{sim.ReplyLost}
	}
	if random.IntN(2) == 0 {
		return sim.Fault{Kind: pick(random, early)}
	}
	n.late[c.Seq] = pick(random, late)
	return sim.Fault{}
}

func (n *noise) stream(action string) *rand.Rand {
	if n.streams[action] == nil {
		hash := fnv.New64a()
		hash.Write([]byte(action))
		n.streams[action] = rand.New(rand.NewPCG(n.seed, hash.Sum64()))
	}
	return n.streams[action]
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
