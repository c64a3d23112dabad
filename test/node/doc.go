// Package node tests the node program and the control script, as rendered userdata holds them,
// in a scratch root whose commands are stand-ins. The tests need the integration build tag.
package node
