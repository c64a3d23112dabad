package sim

import (
	"cluster-install.io/microshift-installer/test/sim/aws/ec2"
	"cluster-install.io/microshift-installer/test/sim/aws/route53"
	"cluster-install.io/microshift-installer/test/sim/call"
	"cluster-install.io/microshift-installer/test/sim/cloud"
	"cluster-install.io/microshift-installer/test/sim/gcp/compute"
	"cluster-install.io/microshift-installer/test/sim/gcp/dns"
	"cluster-install.io/microshift-installer/test/sim/gcp/oauth"
	"cluster-install.io/microshift-installer/test/sim/node"
)

// The AWS accounts. Env selects the first, and Region.
const (
	Account        = "111111111111"
	AccessKey      = "SIMULATEDACCESSKEY"
	OtherAccount   = "222222222222"
	OtherAccessKey = "SIMULATEDOTHERKEY"
	SecretKey      = "simulated-secret-key"
	Region         = "us-east-2"
)

// The GCP projects. The same credentials work in both.
const (
	Project      = "simulated-project"
	OtherProject = "simulated-other-project"
	GCPRegion    = "us-central1"

	// GCPServiceAccount owns the key file. The other three make an authorized_user.
	GCPServiceAccount = oauth.ServiceAccount
	GCPClientID       = oauth.ClientID
	GCPClientSecret   = oauth.ClientSecret
	GCPRefreshToken   = oauth.RefreshToken
)

// The names of Cloud DNS's managed zones, for the domains below.
const (
	GCPZoneName                  = dns.Public
	GCPZoneNamesakeName          = dns.PublicNamesake
	GCPOtherZoneName             = dns.OtherPublic
	GCPAmbiguousZoneName         = dns.Ambiguous
	GCPAmbiguousZoneNamesakeName = dns.AmbiguousNamesake
	GCPPrivateZoneName           = dns.Private
)

// The domains that both clouds have zones for.
const (
	// Zone is public, and has a private namesake that is listed first.
	Zone = route53.Public
	// OtherZone is public.
	OtherZone = route53.OtherPublic
	// AmbiguousZone names two public zones.
	AmbiguousZone = route53.Ambiguous
	// PrivateZone has no public namesake.
	PrivateZone = route53.Private
)

// What simulated Red Hat accepts.
const (
	RHSMUsername      = node.Username
	RHSMPassword      = node.Password
	RHSMOrg           = node.Org
	RHSMActivationKey = node.ActivationKey
	PullSecret        = node.PullSecret
)

// DefaultClientAddress is from a range that is reserved for documentation.
const DefaultClientAddress = "203.0.113.10"

// A hook's phases and verdicts. Package call describes them.
const (
	Before = call.Before
	After  = call.After

	Throttled   = call.Throttled
	ServerError = call.ServerError
	Refused     = call.Refused
	RequestLost = call.RequestLost
	ReplyLost   = call.ReplyLost
)

// These spare a test from importing the simulator's parts.
type (
	// Call is one API request or one control verb of a node.
	Call = call.Call
	// Hook runs before and after each call.
	Hook = call.Hook
	// Phase is Before or After.
	Phase = call.Phase
	// Fault is a hook's verdict.
	Fault = call.Fault
	// Resource is something that a client made and that still exists.
	Resource = cloud.Resource
	// Quotas are EC2's limits.
	Quotas = ec2.Quotas
	// Variants switch EC2's uncertain answers.
	Variants = ec2.Variants
	// GCPVariants switch Compute's uncertain answers.
	GCPVariants = compute.Variants
	// GCPDNSVariants switch those of Cloud DNS.
	GCPDNSVariants = dns.Variants
	// GCPPolicies are an organization's constraints.
	GCPPolicies = compute.Policies
	// Node is a simulated machine.
	Node = node.Node
	// Hold keeps a node in a stage.
	Hold = node.Hold
)

// Stages lists a node's stages in order.
func Stages() []string { return node.Stages() }
