//go:build integration

package moto

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const accessKey = "testing"

// EC2 makes a call that must succeed, past any proxy. A parameter is spelled "VpcId=vpc-1".
func (s *Server) EC2(action string, params ...string) *Node {
	s.t.Helper()
	form := url.Values{"Action": {action}, "Version": {"2016-11-15"}}
	for _, param := range params {
		key, value, _ := strings.Cut(param, "=")
		form.Set(key, value)
	}
	return s.call("ec2", http.MethodPost, "/", "application/x-www-form-urlencoded", form.Encode())
}

// Records lists the hosted zone.
func (s *Server) Records() []*Node {
	s.t.Helper()
	reply := s.route53(http.MethodGet, s.zoneID+"/rrset?maxitems=100000", "")
	return reply.All("ResourceRecordSets/ResourceRecordSet")
}

// addRecords points names at an address that is reserved for documentation.
func (s *Server) addRecords(names []string) {
	s.t.Helper()
	var changes strings.Builder
	for _, name := range names {
		fmt.Fprintf(&changes, "<Change><Action>CREATE</Action><ResourceRecordSet><Name>%s.%s.</Name><Type>A</Type><TTL>300</TTL>"+
			"<ResourceRecords><ResourceRecord><Value>192.0.2.1</Value></ResourceRecord></ResourceRecords></ResourceRecordSet></Change>", name, Zone)
	}
	s.route53(http.MethodPost, s.zoneID+"/rrset",
		"<ChangeResourceRecordSetsRequest><ChangeBatch><Changes>"+changes.String()+"</Changes></ChangeBatch></ChangeResourceRecordSetsRequest>")
}

func (s *Server) route53(method, path, body string) *Node {
	s.t.Helper()
	return s.call("route53", method, "/2013-04-01"+path, "application/xml", body)
}

func (s *Server) call(service, method, path, contentType, body string) *Node {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	s.must(err)
	request.Header.Set("Content-Type", contentType)
	// moto reads the service and the region here, and checks no signature.
	request.Header.Set("Authorization",
		fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/20260101/%s/%s/aws4_request, SignedHeaders=host, Signature=0", accessKey, Region, service))
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	s.must(err)
	defer response.Body.Close()
	document, err := io.ReadAll(response.Body)
	s.must(err)
	if response.StatusCode >= http.StatusMultipleChoices {
		s.t.Fatalf("%s %s %s: %s\n%s", method, path, body, response.Status, document)
	}
	reply, err := parse(document)
	s.must(err)
	return reply
}
