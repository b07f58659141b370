package store_test

import (
	"testing"

	"github.com/ecluse/ecluse/internal/store"
)

func TestAPublicURLHoldsNoPassword(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://app:secret@db.example.com/jobs?schema=a":             "postgres://app@db.example.com/jobs?schema=a",
		"postgresql://db.example.com/jobs?password=secret&sslpassword=s": "postgresql://db.example.com/jobs",
	} {
		if got := store.Public(url); got != want {
			t.Errorf("Public(%q) = %q, want %q", url, got, want)
		}
	}
}
