package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/store"
)

const maxTitleBytes = 200

// draft is a job that has been checked and encoded, off the writer's goroutine.
type draft struct {
	hook     string
	priority int
	record   store.Record
}

func newDraft(project string, spec job.Spec) (draft, error) {
	if err := checkOptions(spec.Options); err != nil {
		return draft{}, err
	}
	if spec.RunAt.UTC().Year() < 0 {
		spec.RunAt = time.Time{} // As long past, and JSON can hold it.
	}
	d := draft{hook: spec.Hook, priority: spec.Priority, record: store.Record{
		State: job.Queued,
		Traits: store.Traits{
			Title: clip(spec.Title, maxTitleBytes), Key: spec.Key, Cost: spec.Cost, RunAt: spec.RunAt.UTC(), Once: spec.Once,
		},
	}}
	if len(spec.Input) > 0 {
		d.record.Input = spec.Input
	}
	if spec.Chain != "" {
		d.record.Chain = store.Qualify(project, spec.Hook) + " " + indexable(spec.Chain)
	}
	if spec.Origin == (job.Origin{}) {
		return d, nil
	}
	origin, err := json.Marshal(spec.Origin)
	if len(origin) > job.MaxOriginBytes {
		err = problem.New(problem.TooLarge, "the event is over the limit of %d MiB", job.MaxOriginBytes>>20)
	}
	d.record.Origin = origin
	return d, err
}

func checkOptions(o job.Options) error {
	invalid := func(field, format string, args ...any) error {
		return problem.InField(field, problem.New(problem.Invalid, format, args...))
	}
	switch {
	case len(o.Input) > job.MaxInputBytes:
		return problem.New(problem.TooLarge, "the input has %d bytes, over the limit of %d MiB: pass a path or a URL instead",
			len(o.Input), job.MaxInputBytes>>20)
	case len(o.Input) > 0 && !o.Marshalled && !json.Valid(o.Input), !utf8.Valid(o.Input):
		return invalid("input", "the input is not valid JSON in UTF-8")
	case len(o.Key) > job.MaxKeyBytes || !isText(o.Key):
		return invalid("key", "a key is text of at most %d bytes", job.MaxKeyBytes)
	case o.Priority < -job.MaxPriority || o.Priority > job.MaxPriority:
		return invalid("priority", "priority %d is not between -%d and %[2]d", o.Priority, job.MaxPriority)
	case o.Cost < 0 || o.Cost > maxCost:
		return invalid("cost", "cost %d is not between 0 and %d", o.Cost, maxCost)
	case o.RunAt.After(store.Never()):
		return invalid("run_at", "run_at is after the year %d", store.Never().Year()-1)
	default:
		return nil
	}
}

// maxCost keeps sums of costs far from overflowing.
const maxCost int64 = 1e12

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// indexable stands a digest in for a name that is too long for PostgreSQL to index.
func indexable(name string) string {
	if len(name) > job.MaxKeyBytes {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}

// clip returns valid text of at most about size bytes.
func clip(text string, size int) string {
	if len(text) > size {
		text = strings.ToValidUTF8(text[:size], "") + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}

// route completes the key of a draft's lane, from its project, trigger, batch
// and ancestry. It refuses a job that could never run.
func (tx *Tx) route(key store.LaneKey, d *draft) (store.LaneKey, error) {
	key.Hook = d.hook
	hook, declared := tx.Hooks()[key.HookName()]
	if !declared {
		return key, UnknownHook(tx.Hooks(), key.Project, d.hook)
	}
	key.Queue = hook.Queue
	key.Rank += d.priority
	if key.Root == "" {
		key.Root = d.hook
	}
	if d.record.Cost > 0 {
		if err := tx.Queue(key.Queue).Limits.Fits(d.record.Cost); err != nil {
			return key, problem.InField("cost", err)
		}
	}
	return key, nil
}

// UnknownHook is the error for a name that is not among the stored hooks.
func UnknownHook(hooks map[string]store.Hook, project, name string) error {
	var known []string
	for _, qualified := range slices.Sorted(maps.Keys(hooks)) {
		if owner, hook := store.Unqualify(qualified); owner == project {
			known = append(known, hook)
		}
	}
	return problem.Undeclared("hook", "project %q has no hook %q%s", project, name, spelling.Suggest(name, known))
}

// laneOf returns the lane for a routed job. A job with no batch gets one when
// its hook has a `then`, since that follows a batch.
func (tx *Tx) laneOf(key store.LaneKey) *store.Lane {
	if key.Batch == 0 && tx.Hooks()[key.HookName()].Then != "" {
		key.Batch = tx.newBatch(key.Project, key.Trigger, key.Hook)
	}
	return tx.LaneFor(key)
}

func (tx *Tx) newBatch(project string, trigger job.Trigger, title string) job.BatchID {
	id := job.BatchID(tx.NewID())
	tx.PutBatch(store.BatchRow{ID: id, Project: project, Trigger: trigger, Title: title})
	tx.Adopt(id)
	return id
}

// enqueue gives a record its id and its place at the end of a lane. It must then be inserted.
func (tx *Tx) enqueue(lane *store.Lane, r *store.Record) {
	r.ID, r.Lane = job.ID(tx.NewID()), lane.ID
	lane.LastJob, lane.Continued = r.ID, false
	lane.Total++
	lane.Queued++
	lane.Wake(tx.Now)
	if !lane.Hidden {
		tx.adoptLane(lane)
		tx.touch(lane.Queue)
	}
}

func (tx *Tx) insert(records []*store.Record) {
	tx.InsertJobs(records)
	tx.Chain(records)
	tx.Mark(records)
}
