//go:build integration

package moto

import "fmt"

// RecordsPerNeighbour is the number of DNS records that Populate makes for each neighbour.
const RecordsPerNeighbour = 10

// Populate adds neighbours to the account. Each has one resource of every type that a cluster has,
// tagged as another installer would. They are called <prefix>-0, <prefix>-1 and so on.
func (s *Server) Populate(prefix string, neighbours int) {
	s.t.Helper()
	for i := range neighbours {
		name := fmt.Sprint(prefix, "-", i)
		create := func(action, resource string, params ...string) *Node {
			return s.EC2(action, append(params, "TagSpecification.1.ResourceType="+resource,
				"TagSpecification.1.Tag.1.Key=kubernetes.io/cluster/"+name, "TagSpecification.1.Tag.1.Value=owned")...)
		}
		vpc := "VpcId=" + create("CreateVpc", "vpc", "CidrBlock=10.0.0.0/16").Get("vpc/vpcId")
		subnet := create("CreateSubnet", "subnet", vpc, "CidrBlock=10.0.0.0/20").Get("subnet/subnetId")
		gateway := create("CreateInternetGateway", "internet-gateway").Get("internetGateway/internetGatewayId")
		s.EC2("AttachInternetGateway", vpc, "InternetGatewayId="+gateway)
		create("CreateRouteTable", "route-table", vpc)
		group := create("CreateSecurityGroup", "security-group", vpc, "GroupName="+name, "GroupDescription=neighbour").Get("groupId")
		create("AllocateAddress", "elastic-ip", "Domain=vpc")
		create("RunInstances", "instance", "ImageId=ami-0a94000000000001a", "InstanceType=t3.medium", "MinCount=1", "MaxCount=1",
			"SubnetId="+subnet, "SecurityGroupId.1="+group)

		names := []string{name, "api." + name}
		for len(names) < RecordsPerNeighbour {
			names = append(names, fmt.Sprint("host", len(names), ".", name))
		}
		s.addRecords(names)
	}
}
