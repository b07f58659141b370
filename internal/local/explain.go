package local

import (
	"fmt"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// explainer says why things wait, reading each queue and hook once.
type explainer struct {
	view   *store.View
	now    time.Time
	queues map[string]standing
	hooks  map[string]bool
	nodes  *[]store.Node
}

func explain(v *store.View, now time.Time) *explainer {
	return &explainer{view: v, now: now, queues: map[string]standing{}, hooks: map[string]bool{}}
}

func (x *explainer) jobs(records []store.Record) []job.Job {
	jobs := x.view.Jobs(records)
	for i := range jobs {
		if jobs[i].State == job.Queued {
			jobs[i].Waiting = x.whyJobWaits(&jobs[i], &records[i])
		}
	}
	return jobs
}

func (x *explainer) whyJobWaits(j *job.Job, r *store.Record) string {
	parked := r.Waiting && r.Due.Equal(store.Never())
	switch {
	case !x.hasHook(j.Project, j.Hook):
		return "its hook is no longer declared"
	case !x.attended(j.Batch):
		return unattended
	case j.DueAt.After(x.now) && j.Attempts > 0:
		return "backing off before its next attempt"
	case j.DueAt.After(x.now):
		return "not due yet"
	case parked && r.Line != "":
		return "its key is at its limit"
	case parked:
		return "an earlier job must end first"
	case x.queue(j.Queue).why != "":
		return x.queue(j.Queue).why
	default:
		return "waiting for its turn"
	}
}

const unattended = "no ecluse process is running it"

func (x *explainer) batches(batches []job.Batch) []job.Batch {
	for i := range batches {
		if len(batches[i].Queues) > 0 {
			batches[i].Waiting, batches[i].OpensAt = x.whyBatchWaits(&batches[i])
		}
	}
	return batches
}

func (x *explainer) whyBatchWaits(b *job.Batch) (why string, until time.Time) {
	attended := x.attended(b.ID)
	for _, name := range b.Queues {
		// A closed queue would hold the batch back even if a process took it up.
		if q := x.queue(name); q.why != "" && (attended || q.state != "" || q.opensAt.Sub(x.now) > time.Second) {
			return q.why, q.opensAt
		}
	}
	if !attended {
		return unattended, until
	}
	if b.Running+b.FollowUps.Running > 0 {
		return "", until
	}
	next := x.view.Select(job.Filter{Batch: b.ID, States: []job.State{job.Queued}}, 1)
	for _, j := range x.jobs(x.view.Records(next, store.WithoutPayload)) {
		return j.Waiting, until
	}
	return "", until
}

func (x *explainer) hasHook(project, hook string) bool {
	name := store.Qualify(project, hook)
	if _, read := x.hooks[name]; !read {
		x.hooks[name] = x.view.HasHook(name)
	}
	return x.hooks[name]
}

func (x *explainer) attended(batch job.BatchID) bool {
	if x.nodes == nil {
		x.nodes = new(x.view.Nodes())
	}
	return slices.ContainsFunc(*x.nodes, func(n store.Node) bool {
		return n.All || slices.Contains(n.Batches, batch) || len(n.Lanes) > 0
	})
}

func (x *explainer) queue(name string) standing {
	if _, read := x.queues[name]; !read {
		x.queues[name] = standingOf(x.view.Queue(name), x.now)
	}
	return x.queues[name]
}

// standing is whether a queue would let a job start now.
type standing struct {
	// state is empty unless something other than its limits stops the queue.
	state   string
	why     string
	opensAt time.Time
}

func standingOf(q *store.Queue, now time.Time) standing {
	status, opening := q.Gate.Status(q.Limits, now), q.Gate.Opening(q.Limits, now, 0)
	held := 0
	for _, load := range q.Loads {
		held += load.Held
	}
	switch slots := q.Gate.Slots(q.Limits); {
	case q.Retired:
		return standing{state: "paused", why: "its queue is no longer declared"}
	case q.Paused != nil:
		return standing{state: "paused", why: "the queue was paused by " + q.Paused.By}
	case status.Held:
		return standing{state: "held", why: "the queue holds: " + status.HoldReason, opensAt: status.NextProbe}
	case opening.Why == gate.Paused:
		return standing{state: "throttled", why: opening.Why.String(), opensAt: opening.At}
	case slots > 0 && held >= slots:
		return standing{why: fmt.Sprintf("concurrency is at its limit of %d", slots)}
	case opening.Why != gate.Open:
		return standing{why: opening.Why.String(), opensAt: opening.At}
	default:
		return standing{}
	}
}
