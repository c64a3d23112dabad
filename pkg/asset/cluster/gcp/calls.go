package gcp

import (
	"context"
	"errors"
	"time"

	"google.golang.org/api/iterator"

	"cluster-install.io/microshift-installer/internal/platform"
	"cluster-install.io/microshift-installer/internal/wait"
)

// call makes one call, logs it, and classifies its error. action is such as compute.networks.get.
func call[T any](c *cloud, action string, do func() (T, error)) (T, error) {
	began := time.Now()
	out, err := do()
	err = explain(action, c.project, err)
	c.log.Note(action, began, err)
	return out, err
}

// read repeats a call while it can heal. That something does not exist is an answer.
func read[T any](ctx context.Context, c *cloud, action string, do func() (T, error)) (out T, err error) {
	err = platform.Retry(ctx, func() (err error) {
		out, err = call(c, action, do)
		return finalIfMissing(err)
	})
	return out, err
}

func finalIfMissing(err error) error {
	if is(err, notFound) {
		return wait.Final(err)
	}
	return err
}

// pages is what the Compute clients' iterators have in common.
type pages[T any] interface {
	Next() (T, error)
	PageInfo() *iterator.PageInfo
}

// listAll reads every page. After a failure it goes on from the page that failed, or a long listing
// would seldom get through a throttle.
func listAll[T any](ctx context.Context, c *cloud, action string, list func() pages[T]) ([]T, error) {
	var all []T
	token := ""
	_, err := read(ctx, c, action, func() (struct{}, error) {
		it := list()
		it.PageInfo().Token = token
		type result struct {
			items []T
			err   error
		}
		// The clients send a list request without its context, so an interrupt has to leave it behind.
		done := make(chan result, 1)
		go func() {
			var r result
			for r.err == nil && ctx.Err() == nil {
				var item T
				if item, r.err = it.Next(); r.err == nil {
					r.items = append(r.items, item)
				}
			}
			done <- r
		}()
		select {
		case r := <-done:
			all, token = append(all, r.items...), it.PageInfo().Token
			if errors.Is(r.err, iterator.Done) {
				return struct{}{}, nil
			} else if r.err != nil {
				return struct{}{}, r.err
			}
		case <-ctx.Done():
		}
		return struct{}{}, context.Cause(ctx)
	})
	return all, err
}
