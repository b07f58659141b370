package push

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/trigger/plan"
)

func FuzzSeenRefsSurviveTheStore(f *testing.F) {
	f.Add("caf\xe9 1\r", int64(1_800_000_000))
	f.Fuzz(func(t *testing.T, name string, seconds int64) {
		if strings.Contains(name, "\n") {
			t.Skip() // Git refuses it.
		}
		sighting := plan.Sighting{ID: strings.Repeat("a", 40), Since: time.Unix(seconds, 0)}
		seen := seenRefs{"refs/heads/" + name: sighting, "refs/tags/" + name: sighting}
		if got := decodeSeen(seen.encode()); !maps.Equal(got, seen) {
			t.Errorf("%v became %v", seen, got)
		}
	})
}
