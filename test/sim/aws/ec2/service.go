// Package ec2 simulates the part of EC2 that a single machine in its own VPC needs.
//
// Its objects double as wire shapes. Replies hold views, which are copies that share
// nothing mutable with the live objects, because they are encoded after the lock is gone.
package ec2

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"cluster-install.io/microshift-installer/test/sim/aws/apierr"
	"cluster-install.io/microshift-installer/test/sim/cloud"
)

// Service is EC2 for every account and region.
type Service struct {
	settings   func() Settings
	addresses  *cloud.Addresses
	newMachine func(cloud.Hardware) cloud.Machine

	mu          sync.Mutex
	regions     []*region
	transitions []*transition
	closed      bool
}

// transition is a change of state that takes time.
type transition struct {
	due   time.Time
	apply func()
	timer *time.Timer
}

// New returns an EC2 that asks for its settings at each call.
func New(settings func() Settings, addresses *cloud.Addresses, newMachine func(cloud.Hardware) cloud.Machine) *Service {
	return &Service{settings: settings, addresses: addresses, newMachine: newMachine}
}

// Close ends all pending changes of state.
func (s *Service) Close() {
	defer s.lock()()
	s.closed = true
	for _, t := range s.transitions {
		t.timer.Stop()
	}
	s.transitions = nil
}

// Do applies one request and returns the content of the reply.
func (s *Service) Do(account, regionName string, form url.Values) (any, error) {
	defer s.lock()()
	r, err := s.region(account, regionName)
	if err != nil {
		return nil, err
	}
	p := newParams(form)
	name := p.required("Action")
	p.required("Version")
	action, ok := r.actions()[name]
	if !ok {
		return nil, apierr.New("InvalidAction", "The action %s is not valid for this web service.", name)
	}
	if !strings.HasPrefix(name, "Describe") && !strings.HasPrefix(name, "Get") {
		r.remember()
	}
	return action(p)
}

// Resources lists what clients made and have not deleted.
func (s *Service) Resources() []cloud.Resource {
	defer s.lock()()
	var all []cloud.Resource
	for _, r := range s.regions {
		for _, t := range r.tables() {
			all = append(all, t.resources()...)
		}
	}
	return all
}

// lock also applies what has fallen due, so a transition of no duration is seen by the very next call.
func (s *Service) lock() (unlock func()) {
	s.mu.Lock()
	for len(s.transitions) > 0 && !s.transitions[0].due.After(time.Now()) {
		t := s.transitions[0]
		s.transitions = s.transitions[1:]
		t.apply()
	}
	return s.mu.Unlock
}

func (s *Service) after(d time.Duration, apply func()) {
	if s.closed {
		return
	}
	t := &transition{due: time.Now().Add(d), apply: apply}
	// The timer is for the machine, which must boot even if nobody asks after it.
	t.timer = time.AfterFunc(d, func() { s.lock()() })
	s.transitions = append(s.transitions, t)
	slices.SortStableFunc(s.transitions, func(a, b *transition) int { return a.due.Compare(b.due) })
}

func (s *Service) region(account, name string) (*region, error) {
	for _, r := range s.regions {
		if r.account == account && r.name == name {
			return r, nil
		}
	}
	zones := zonesOf(name)
	if zones == nil {
		// This is also how AWS answers in a region that the account has not enabled.
		return nil, apierr.WithStatus(http.StatusUnauthorized, "AuthFailure", "AWS was not able to validate the provided access credentials")
	}
	r := newRegion(s, account, name, zones)
	s.regions = append(s.regions, r)
	return r, nil
}
