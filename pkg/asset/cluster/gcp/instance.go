package gcp

import (
	"context"
	"strconv"

	compute "cloud.google.com/go/compute/apiv1"
	"cloud.google.com/go/compute/apiv1/computepb"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/pkg/asset"
)

const (
	machineTypeField = "platform.gcp.machineType"
	zoneField        = "platform.gcp.zone"
)

type instance = found[*computepb.Instance]

func (c *cloud) allInstances() collection[*computepb.Instance] {
	return collection[*computepb.Instance]{
		cloud: c, typ: typeInstance, name: "instances", reach: zonal,
		unfinished: func(vm *computepb.Instance) bool {
			return vm.GetStatus() == "PROVISIONING" || vm.GetStatus() == "STAGING"
		},
		list: func(ctx context.Context, zone string, filter *string) pages[*computepb.Instance] {
			return c.instances.List(ctx, &computepb.ListInstancesRequest{Project: c.project, Zone: zone, Filter: filter})
		},
		get: func(ctx context.Context, r ref) (*computepb.Instance, error) {
			return c.instances.Get(ctx, &computepb.GetInstanceRequest{Project: c.project, Zone: r.place.name, Instance: r.name})
		},
		remove: func(ctx context.Context, r ref, requestID *string) (*compute.Operation, error) {
			return c.instances.Delete(ctx, &computepb.DeleteInstanceRequest{Project: c.project, Zone: r.place.name, Instance: r.name, RequestId: requestID})
		},
	}
}

type instanceSpec struct {
	MachineType string `json:"machineType"`
	Zone        string `json:"zone"`
	Image       string `json:"image"`
	BootDiskGB  int    `json:"bootDiskSizeGB"`
	Subnetwork  string `json:"subnetwork"`
	Address     string `json:"address"`
	Internal    bool   `json:"internal,omitempty"`
	platform.MachineSpec
	labelSpec
}

func (s instanceSpec) Fixed() map[string]string {
	fixed := s.MachineSpec.Fixed()
	fixed[machineTypeField], fixed[zoneField], fixed["node.image"] = s.MachineType, s.Zone, s.Image
	fixed["platform.gcp.bootDiskSizeGB"] = strconv.Itoa(s.BootDiskGB)
	return fixed
}

type instanceParents struct {
	place      asset.Of[placement]
	image      asset.Of[string]
	subnetwork asset.Of[subnetwork]
	address    asset.Of[address]
	// egress only has to exist: the node needs the internet from its first boot.
	egress []asset.Asset
}

type instanceResource struct {
	collection[*computepb.Instance]
	b       builder
	parents instanceParents
}

func (b builder) instance(p instanceParents) asset.Of[instance] {
	return platform.NewAsset(b.site, platform.Definition{
		Name: platform.MachineName, Type: typeInstance, Idempotent: true, Loss: platform.MachineLoss,
		FreeOnRemake: []string{machineTypeField, zoneField, "node.image"},
		Needs:        append([]asset.Asset{b.site.Userdata, p.place, p.image, p.subnetwork, p.address}, p.egress...),
	}, instanceResource{b.allInstances(), b, p})
}

func (r instanceResource) Spec(s *asset.Step) instanceSpec {
	place := asset.Get(s, r.parents.place)
	return instanceSpec{
		MachineType: place.machineType, Zone: place.zone, Image: asset.Get(s, r.parents.image),
		BootDiskGB: r.b.site.Config.Platform.GCP.BootDiskSizeGB, Subnetwork: asset.Get(s, r.parents.subnetwork).ID,
		Address: asset.Get(s, r.parents.address).live.GetAddress(), Internal: r.b.internal(),
		MachineSpec: r.b.site.MachineSpec(), labelSpec: r.b.labelSpec(),
	}
}

func (r instanceResource) Create(ctx context.Context, s *asset.Step, in platform.Intent[instanceSpec]) (instance, error) {
	spec, at := in.Spec, r.refOf(in.Mark, "node")
	at.place.name = spec.Zone
	place := asset.Get(s, r.parents.place)
	boot := r.newDisk(in, "os", spec.BootDiskGB)
	boot.Boot, boot.InitializeParams.SourceImage = new(true), &spec.Image
	nic := &computepb.NetworkInterface{Subnetwork: &spec.Subnetwork}
	if spec.Internal {
		nic.NetworkIP = &spec.Address
	} else {
		nic.AccessConfigs = []*computepb.AccessConfig{accessConfig(spec.Address)}
	}
	// It gets no service account, whose token any pod could take.
	vm := &computepb.Instance{
		Name: &at.name, Description: r.describe(in.Mark), Labels: spec.over(nil, labelSpec{}, in.Mark),
		MachineType: new("zones/" + spec.Zone + "/machineTypes/" + spec.MachineType),
		Disks:       []*computepb.AttachedDisk{boot}, NetworkInterfaces: []*computepb.NetworkInterface{nic},
		Tags: &computepb.Tags{Items: []string{in.Mark.InfraID}},
		ShieldedInstanceConfig: &computepb.ShieldedInstanceConfig{
			// Google's RHEL images for arm64 have no boot loader that the firmware trusts.
			EnableSecureBoot: new(!place.arm), EnableVtpm: new(true), EnableIntegrityMonitoring: new(true),
		},
		// OS Login stays as the project has it: some organizations require it, and the script's local user works either way.
		Metadata: &computepb.Metadata{Items: []*computepb.Items{
			// The userdata asset stops changing as soon as there is an intent, so a replay sends the same bytes.
			{Key: new("startup-script"), Value: new(string(asset.Get(s, r.b.site.Userdata).Userdata))},
			{Key: new("enable-guest-attributes"), Value: new("TRUE")},
			{Key: new("block-project-ssh-keys"), Value: new("TRUE")},
		}},
	}
	if spec.DataDiskGB > 0 {
		vm.Disks = append(vm.Disks, r.newDisk(in, "pv", spec.DataDiskGB))
	}
	if !place.migrates() {
		vm.Scheduling = &computepb.Scheduling{OnHostMaintenance: new("TERMINATE")}
	}
	started, err := r.insert(ctx, in.Mark, at, func() (*compute.Operation, error) {
		return r.instances.Insert(ctx, &computepb.InsertInstanceRequest{Project: r.project, Zone: spec.Zone, RequestId: &in.Mark.Token, InstanceResource: vm})
	})
	return started, r.movable(at, err)
}

func accessConfig(ip string) *computepb.AccessConfig {
	return &computepb.AccessConfig{Name: new("External NAT"), Type: new("ONE_TO_ONE_NAT"), NatIP: &ip, NetworkTier: new(networkTier)}
}

func (r instanceResource) Await(ctx context.Context, started instance) (instance, error) {
	made, err := r.collection.Await(ctx, started)
	return made, r.movable(started.ref, err)
}

// movable asks for another zone in place of a full one that the user did not choose.
func (r instanceResource) movable(at ref, err error) error {
	cfg := r.b.site.Config
	if is(err, zoneExhausted) && !cfg.Given(zoneField) {
		return &platform.NoCapacityError{Place: placement{machineType: cfg.Platform.GCP.MachineType, zone: at.place.name}.String(), Err: err}
	}
	return err
}
