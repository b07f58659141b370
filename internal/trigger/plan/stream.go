package plan

import (
	"errors"
	"iter"
)

var errLeft = errors.New("the reader left the loop")

// stream makes a sequence from a function that emits items and returns at the
// first error, be it its own or emit's.
func stream[T any](produce func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := produce(func(item T) error {
			if !yield(item, nil) {
				return errLeft
			}
			return nil
		})
		if err != nil && !errors.Is(err, errLeft) {
			var none T
			yield(none, err)
		}
	}
}

// each visits the items of a sequence in turn, until there is an error.
func each[T any](items iter.Seq2[T, error], visit func(index int, item T) error) error {
	index := 0
	for item, err := range items {
		if err == nil {
			err = visit(index, item)
		}
		if err != nil {
			return err
		}
		index++
	}
	return nil
}
