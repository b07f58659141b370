package push

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// seenRefs is keyed by full ref name. It is stored as lines of "id time name",
// not as JSON, because a name need not be UTF-8.
type seenRefs map[string]plan.Sighting

func decodeSeen(stored []byte) seenRefs {
	seen := seenRefs{}
	for line := range strings.Lines(string(stored)) {
		id, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		stamp, ref, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64)
		seen[ref] = plan.Sighting{ID: id, Since: time.Unix(seconds, 0)}
	}
	return seen
}

func (s seenRefs) encode() (stored []byte) {
	for ref, sighting := range s {
		stored = fmt.Appendf(stored, "%s %d %s\n", sighting.ID, sighting.Since.Unix(), ref)
	}
	return stored
}

func (s seenRefs) movedTo(refs gitrepo.Refs, now time.Time) seenRefs {
	next := make(seenRefs, len(refs.IDs))
	for ref, id := range refs.IDs {
		if next[ref] = s[ref]; s[ref].ID != id {
			next[ref] = plan.Sighting{ID: id, Since: now}
		}
	}
	return next
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func digestRefs(refs gitrepo.Refs) string {
	var listing strings.Builder
	for _, ref := range slices.Sorted(maps.Keys(refs.IDs)) {
		listing.WriteString(refs.IDs[ref] + " " + ref + "\n")
	}
	return digest(listing.String())
}

// title names a push's batch after the refs that moved.
func title(repo string, seen seenRefs, refs gitrepo.Refs) string {
	const named = 3
	var moved []string
	for _, ref := range append(refs.Branches(), refs.Tags()...) {
		if seen[ref].ID != refs.IDs[ref] {
			moved = append(moved, plan.Subject(plan.ShortName(ref)))
		}
	}
	if len(moved) > named {
		return fmt.Sprintf("%s: %s and %d more", repo, strings.Join(moved[:named], ", "), len(moved)-named)
	}
	return repo + ": " + strings.Join(moved, ", ")
}
