package installconfig

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Rules holds one provider's defaults and the checks that need no call to it.
type Rules struct {
	// cidrBits bounds the prefix lengths of the network and its subnets.
	cidrBits bounds
	// checkName and checkTag, if set, add to what holds for every provider.
	checkName func(name string) *flaw
	checkTag  func(l *loader, key, value string) *flaw
	// complete fills in the provider's defaults and checks the result.
	complete func(*loader)
}

// bounds is an inclusive range. The zero value allows anything.
type bounds struct{ least, most int }

func (b bounds) allow(n int) bool { return b == bounds{} || b.least <= n && n <= b.most }

// selectProvider reads cloudProvider and only then that provider's block, so that the others may hold anything.
func (l *loader) selectProvider() Rules {
	l.decode(l.field("cloudProvider"))
	name := strings.ToLower(l.config.CloudProvider)
	l.config.CloudProvider = name
	if was := l.opts.Remembered["cloudProvider"]; was != "" && was != name {
		// Another provider's values would be blamed here. Create refuses the change itself.
		l.opts.Remembered = nil
	}
	if l.opts.Standalone {
		return Rules{}
	}
	rules, known := l.opts.Providers[name]
	if !known {
		meant := func(s stray) bool { return l.suggest(s) == "cloudProvider" }
		choices := "set it to " + strings.Join(slices.Sorted(maps.Keys(l.opts.Providers)), " or ")
		if name != "" {
			l.fail("cloudProvider", "this provider is not supported", choices)
		} else if !slices.ContainsFunc(l.strays, meant) {
			l.fail("cloudProvider", "a provider is required", choices)
		}
		l.config.CloudProvider = ""
		return Rules{}
	}
	block := join("platform", name)
	if e, ok := l.entries[block]; ok {
		l.collect(block, e.value)
	}
	return rules
}

// isProvider reports whether a key under platform is some provider's block.
// Files written for a hypervisor have a libvirt block, whether or not this build can use it.
func (l *loader) isProvider(key string) bool {
	key = strings.ToLower(key)
	_, known := l.opts.Providers[key]
	return known || key == "libvirt" || slices.Contains(l.keysOf("platform"), key)
}

// isIgnored reports whether a path lies in the block of a provider that is not selected.
func (l *loader) isIgnored(path string) bool {
	inner, isPlatform := strings.CutPrefix(path, "platform.")
	provider, _, _ := strings.Cut(inner, ".")
	return isPlatform && (l.opts.Standalone || provider != l.config.CloudProvider)
}

// checkID lowers a cloud's name for something and checks its form, if it is set.
func (l *loader) checkID(path string, form *regexp.Regexp, what, example string) {
	value := l.field(path).target.(*string)
	if *value = strings.ToLower(*value); *value != "" && !form.MatchString(*value) {
		l.fail(path, "this is not "+what, "write one such as "+example)
	}
}

// checkZone compares a zone with its region. A remembered zone is left alone: then it is the region
// that has changed, which the plan refuses in better words.
func (l *loader) checkZone(block, zoneIsIn, region string) {
	zoneField, regionField := join(block, "zone"), join(block, "region")
	if zoneIsIn == "" || zoneIsIn == region || !l.sound(regionField) || l.remembered(zoneField) {
		return
	}
	fix := "choose a zone there, remove the zone, or set " + regionField + " to " + zoneIsIn
	if l.remembered(regionField) {
		fix = "remove the zone, or destroy the cluster to move it"
	}
	l.fail(zoneField, "the zone is not in the cluster's region, "+region, fix)
}
