// Package fail says which part of an install an error belongs to.
package fail

import "errors"

// Class is a part of an install. The CLI turns it into an exit code.
type Class int

// The classes.
const (
	Other Class = iota
	Usage
	Config
	// Infrastructure is the plan, the cloud's resources, and destroying them.
	Infrastructure
	// Node is a node that cannot be reached, or whose operating system cannot be prepared.
	Node
	// Install is MicroShift itself.
	Install
)

type classified struct {
	error
	class Class
}

func (c classified) Unwrap() error { return c.error }

// As gives an error a class, unless it is nil or has one.
func As(class Class, err error) error {
	if _, has := errors.AsType[classified](err); has || err == nil {
		return err
	}
	return classified{err, class}
}

// ClassOf returns the first class in an error's tree.
func ClassOf(err error) Class {
	c, _ := errors.AsType[classified](err)
	return c.class
}
