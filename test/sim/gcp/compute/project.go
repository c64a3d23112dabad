package compute

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"cluster-install.io/microshift-installer/test/sim/gcp/rest"
)

type project struct {
	*Service
	name string
	// objects and deleted are by path.
	objects map[string]object
	deleted map[string]time.Time
	// attempts are by requestId.
	attempts map[string]attempt
	// history goes from the oldest snapshot that a lagging read may need to the present one.
	history []snapshot
}

type snapshot struct {
	taken   time.Time
	objects map[string]json.RawMessage
}

// newProject has the default network that Google gives every project.
func newProject(s *Service, name string) *project {
	p := &project{Service: s, name: name, objects: map[string]object{}, deleted: map[string]time.Time{}, attempts: map[string]attempt{}}
	seed := func(o object, noun, at string) {
		p.add(o, noun, p.path(at))
		o.head().seeded = true
	}
	auto, priority := true, 65534
	n := &network{AutoCreateSubnetworks: &auto, MTU: defaultMTU}
	seed(n, "network", "global/networks/default")
	seed(&firewall{
		Network: n.SelfLink, Direction: ingress, Priority: &priority, SourceRanges: []string{everywhere}, Allowed: []traffic{{"tcp", []string{"22"}}},
	}, "firewall", "global/firewalls/default-allow-ssh")
	for i, region := range slices.Sorted(maps.Keys(regions())) {
		seed(&subnetwork{Network: n.SelfLink, Range: fmt.Sprintf("10.%d.0.0/20", 128+2*i)}, "subnetwork", "regions/"+region+"/subnetworks/default")
	}
	p.publish()
	return p
}

func (p *project) path(under string) string { return path.Join("projects", p.name, under) }

// add keeps only the description of the header that the client sent, since the rest is output.
func (p *project) add(o object, noun, at string) {
	h := newHeader(noun, p.newID(), at)
	h.Description = o.head().Description
	*o.head() = h
	p.objects[at] = o
}

func (p *project) remove(o object) {
	delete(p.objects, o.head().path())
	p.deleted[o.head().path()] = time.Now()
}

// every lists a project's objects of one type, by path.
func every[T object](p *project) []T {
	var all []T
	for _, at := range slices.Sorted(maps.Keys(p.objects)) {
		if o, ok := p.objects[at].(T); ok {
			all = append(all, o)
		}
	}
	return all
}

// usersOf lists the links of the resources that use one.
func (p *project) usersOf(link string) []string {
	var users []string
	for _, o := range every[resource](p) {
		if slices.Contains(o.uses(), link) {
			users = append(users, o.head().SelfLink)
		}
	}
	return users
}

func (p *project) hides(o object) bool {
	return o.head().phase == inserting && p.settings().Variants.HiddenWhileInserting
}

// publish follows every change.
func (p *project) publish() {
	now := snapshot{time.Now(), map[string]json.RawMessage{}}
	for at, o := range p.objects {
		if d, ok := o.(derived); ok {
			d.derive(p)
		}
		if !p.hides(o) {
			now.objects[at] = encode(o)
		}
	}
	p.history = append(p.history, now)
	p.forget()
}

func (p *project) forget() {
	for lag := p.settings().ReadLag; len(p.history) > 1 && time.Since(p.history[1].taken) >= lag; {
		p.history = p.history[1:]
	}
}

// seen is the project as a read sees it.
func (c *request) seen() map[string]json.RawMessage {
	if c.forget(); c.Backstage {
		return c.history[len(c.history)-1].objects
	}
	return c.history[0].objects
}

func encode(value any) json.RawMessage {
	content, err := json.Marshal(value)
	if err != nil {
		panic(err) // no type here can fail
	}
	return content
}

// expand turns a full or partial URL into a path.
func (p *project) expand(field, reference, collection string) (string, error) {
	at := strings.TrimPrefix(pathOf(reference), "https://compute.googleapis.com/compute/v1/")
	if first, _, _ := strings.Cut(at, "/"); first == "global" || first == "regions" || first == "zones" {
		at = p.path(at)
	}
	if !strings.HasPrefix(at, "projects/") || !strings.Contains(at, "/"+collection+"/") {
		return "", invalid(field, reference, "The URL is malformed.")
	}
	return at, nil
}

// refer returns the resource that a field names, if it is fit for use, and makes the field a full URL.
func refer[T resource](p *project, field string, reference *string, collection string) (T, error) {
	var none T
	at, err := p.expand(field, *reference, collection)
	if err != nil {
		return none, err
	}
	o, ok := p.objects[at].(T)
	switch {
	case !ok:
		return none, notFound(at).OrInOperation("RESOURCE_NOT_FOUND")
	case o.head().phase != ready:
		return none, notReady(at)
	}
	*reference = o.head().SelfLink
	return o, nil
}

func invalid(field string, value any, why string) *rest.Error {
	return rest.Errorf("invalid", "Invalid value for field '%s': '%v'. %s", field, value, why)
}

func required(field string) *rest.Error {
	return rest.Errorf("required", "Required field '%s' not specified", field)
}

func notFound(at string) *rest.Error {
	return rest.Errorf("notFound", "The resource '%s' was not found", at)
}

func notReady(at string) *rest.Error {
	return rest.Errorf("resourceNotReady", "The resource '%s' is not ready", at).OrInOperation("RESOURCE_NOT_READY")
}

func alreadyExists(at string) *rest.Error {
	return rest.Errorf("alreadyExists", "The resource '%s' already exists", at).OrInOperation("RESOURCE_ALREADY_EXISTS")
}

func inUse(o object, user string) *rest.Error {
	h := o.head()
	return rest.Errorf("resourceInUseByAnotherResource", "The %s resource '%s' is already being used by '%s'", h.noun(), h.path(), pathOf(user)).
		OrInOperation("RESOURCE_IN_USE_BY_ANOTHER_RESOURCE")
}
