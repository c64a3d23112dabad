//go:build integration

package moto

import (
	"encoding/xml"
	"slices"
	"strings"
)

// Node is an element of a reply.
type Node struct {
	XMLName  xml.Name
	Text     string  `xml:",chardata"`
	Children []*Node `xml:",any"`
}

func parse(document []byte) (*Node, error) {
	root := &Node{}
	err := xml.Unmarshal(document, root)
	root.tidy()
	return root, err
}

// tidy drops the namespace, which encoding would repeat on every element, and the indentation.
func (n *Node) tidy() {
	n.XMLName.Space, n.Text = "", strings.TrimSpace(n.Text)
	for _, child := range n.Children {
		child.tidy()
	}
}

// All returns the elements at a path such as "vpcSet/item".
func (n *Node) All(path string) []*Node {
	name, rest, deeper := strings.Cut(path, "/")
	var found []*Node
	for _, child := range n.Children {
		switch {
		case child.XMLName.Local != name:
		case deeper:
			found = append(found, child.All(rest)...)
		default:
			found = append(found, child)
		}
	}
	return found
}

// Get returns the text at a path: empty if there is none, and joined by commas if there are several.
func (n *Node) Get(path string) string {
	var texts []string
	for _, found := range n.All(path) {
		texts = append(texts, found.Text)
	}
	return strings.Join(texts, ",")
}

// Tags returns an EC2 resource's tags.
func (n *Node) Tags() map[string]string {
	tags := map[string]string{}
	for _, tag := range n.All("tagSet/item") {
		tags[tag.Get("key")] = tag.Get("value")
	}
	return tags
}

// String spells the whole element, in a way that does not depend on the order of its children.
func (n *Node) String() string {
	if len(n.Children) == 0 {
		return n.XMLName.Local + "=" + n.Text
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.String()
	}
	slices.Sort(parts)
	return n.XMLName.Local + "{" + strings.Join(parts, " ") + "}"
}

func (n *Node) set(path, text string) {
	for _, found := range n.All(path) {
		found.Text = text
	}
}
