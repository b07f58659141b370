// Package must keeps tests and benchmarks to their point. The product does not import it.
package must

import "testing"

// Do panics on an error. Unlike t.Fatal, that works on any goroutine.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get is Do for a call that also returns a value.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Equal fails the test, which goes on, unless got is what it wants.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}
