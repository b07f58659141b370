package engine

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// maxDepth bounds a line of follow-ups and spawns.
	maxDepth = 16
	// maxResultsBytes bounds the results that a `then` is handed.
	maxResultsBytes = 8 << 20
)

// cleanUp queues the on_cancel or on_failure of each job that has just ended badly.
func (tx *Tx) cleanUp(ended []*store.Record) {
	for _, r := range ended {
		if r.State == job.Succeeded {
			continue
		}
		lane := tx.Lane(r.Lane)
		hook := tx.Hooks()[lane.HookName()]
		next, trigger := hook.OnFailure, job.TriggerOnFailure
		if r.State == job.Cancelled {
			next, trigger = hook.OnCancel, job.TriggerOnCancel
		}
		if next == "" || lane.Trigger.CleansUp() || r.State == job.Cancelled && r.Attempts == 0 {
			continue
		}
		for _, whole := range tx.Records([]job.ID{r.ID}, store.WithPayload) {
			origin := decodeOrigin(whole.Origin)
			origin.Cause = &job.Cause{Job: new(whole.Job(&lane.LaneKey))}
			traits := store.Traits{Title: r.Title, Key: r.Key}
			tx.SetFollowUp(r.ID, tx.followUp(&lane.LaneKey, next, trigger, traits, origin))
		}
	}
}

// followUp queues a hook about something that ended in a lane.
func (tx *Tx) followUp(cause *store.LaneKey, next string, trigger job.Trigger, traits store.Traits, origin job.Origin) job.ID {
	key := store.LaneKey{
		Project: cause.Project, Hook: next, Trigger: trigger, Queue: cause.Queue, Rank: cause.Priority(),
		Batch: cause.Batch, Root: next, Aside: true, Depth: cause.Depth + 1,
	}
	data, err := json.Marshal(origin)
	if key.Depth > maxDepth {
		err = errTooDeep()
	}
	if err != nil {
		tx.AfterCommit(func() {
			tx.engine.options.Logger.Warn("a follow-up was not queued", "hook", key.HookName(), "error", err)
		})
		return 0
	}
	key.Queue = tx.home(&store.Lane{LaneKey: key})
	r := &store.Record{State: job.Queued, Traits: traits, Origin: data}
	tx.enqueue(tx.laneOf(key), r)
	tx.insert([]*store.Record{r})
	return r.ID
}

func errTooDeep() error {
	return fmt.Errorf("follow-ups and spawns go at most %d deep: is there a loop?", maxDepth)
}

// spawn adds all of an attempt's spawned jobs to its batch, or none. Those of a job
// that outran its cancel are cancelled, so that its batch does not pass for whole.
func (tx *Tx) spawn(parent *store.Lane, cause *store.Record, drafts []draft) error {
	common := store.LaneKey{
		Project: parent.Project, Trigger: job.TriggerSpawn, Rank: parent.Rank - parent.Priority(),
		Batch: parent.Batch, Root: parent.Root, Aside: parent.Aside, Depth: parent.Depth + 1,
	}
	if err := tx.checkCascade(common, len(drafts)); err != nil {
		return err
	}
	keys := make([]store.LaneKey, len(drafts))
	for i := range drafts {
		var err error
		if keys[i], err = tx.route(common, &drafts[i]); err != nil {
			return fmt.Errorf("spawn: %w", err)
		}
	}
	batch := parent.Batch
	if batch == 0 {
		batch = tx.newBatch(parent.Project, job.TriggerSpawn, fmt.Sprintf("spawned by %s %s", parent.Hook, cause.ID))
	}
	records := make([]*store.Record, len(drafts))
	for i, d := range drafts {
		keys[i].Batch, records[i] = batch, &d.record
		tx.enqueue(tx.LaneFor(keys[i]), records[i])
	}
	tx.insert(records)
	if cause.State == job.Cancelling {
		tx.cancelQueued(records)
	}
	return nil
}

// checkCascade allows a batch as many derived jobs as it was given, and MaxSpawns more.
func (tx *Tx) checkCascade(key store.LaneKey, more int) error {
	if key.Depth > maxDepth {
		return errTooDeep()
	}
	room := int64(job.MaxSpawns - more)
	if key.Batch != 0 {
		for _, lane := range tx.Snapshot().BatchLanes(key.Batch) {
			if lane.Depth == 0 {
				room += lane.Total
			} else {
				room -= lane.Total
			}
		}
	}
	if room < 0 {
		return fmt.Errorf("a batch grows by at most %d spawns and follow-ups: submit the rest as a new batch", job.MaxSpawns)
	}
	return nil
}

// settleBatch queues each `then` that has come due, and ends the batch when nothing is left.
func (tx *Tx) settleBatch(id job.BatchID) {
	row, lanes := tx.BatchRow(id), tx.Snapshot().BatchLanes(id)
	batch, continued := row.Batch(lanes), false
	for _, family := range families(lanes) {
		continued = tx.continueAfter(family, batch) || continued
	}
	if continued || !batch.State.Ended() || row.State != "" {
		return
	}
	row.State, row.Ended, batch.EndedAt = batch.State, tx.Now, tx.Now
	tx.PutBatch(row)
	tx.round.Batches = append(tx.round.Batches, batch)
}

// families groups a batch's lanes by the `then` that waits for them: a hook's
// own jobs, and all that they spawned.
func families(lanes []store.Lane) (groups [][]*store.Lane) {
	for _, lane := range pointers(lanes) {
		i := slices.IndexFunc(groups, func(g []*store.Lane) bool { return g[0].Root == lane.Root && g[0].Aside == lane.Aside })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], lane)
	}
	return groups
}

// continueAfter queues a family's `then`, once, if all of its jobs have succeeded.
func (tx *Tx) continueAfter(family []*store.Lane, batch job.Batch) bool {
	owed := slices.IndexFunc(family, func(l *store.Lane) bool { return l.Hook == l.Root && !l.Continued })
	if owed < 0 {
		return false
	}
	root := &family[owed].LaneKey
	next := tx.Hooks()[root.HookName()].Then
	// The live total counts a job that another family's `then` has just added.
	if next == "" || slices.ContainsFunc(family, func(l *store.Lane) bool { return l.Succeeded < tx.Lane(l.ID).Total }) {
		return false
	}
	for _, lane := range family {
		tx.Lane(lane.ID).Continued = true
	}
	ended := &job.EndedBatch{Batch: batch, Hook: root.Hook}
	var all bool
	ended.Results, all = tx.Results(batch.ID, root.Hook, maxResultsBytes)
	ended.Truncated = !all
	origin := job.Origin{Cause: &job.Cause{Batch: ended}}
	for _, first := range tx.Records(tx.LaneJobs(family[0].ID, 1), store.WithPayload) {
		origin.Window = decodeOrigin(first.Origin).Window
	}
	return tx.followUp(root, next, job.TriggerThen, store.Traits{Title: batch.Title}, origin) != 0
}
