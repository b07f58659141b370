package local

import (
	"fmt"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

// reason is why something waits, in English and as a phrase. It is zero when nothing does.
type reason struct {
	text   string
	phrase job.Phrase
}

func because(code, text string) reason { return reason{text, job.Phrase{Code: "wait." + code}} }

func (r reason) with(name string, value any) reason {
	return reason{r.text, r.phrase.With(name, value)}
}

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
			why := x.whyJobWaits(&jobs[i], &records[i])
			jobs[i].Waiting, jobs[i].WaitingPhrase = why.text, why.phrase
		}
	}
	return jobs
}

func (x *explainer) whyJobWaits(j *job.Job, r *store.Record) reason {
	parked := r.Waiting && r.Due.Equal(store.Never())
	switch {
	case !x.hasHook(j.Project, j.Hook):
		return because("hook_gone", "its hook is no longer declared")
	case !x.attended(j.Batch):
		return unattended()
	case j.DueAt.After(x.now) && j.Attempts > 0:
		return because("backoff", "backing off before its next attempt")
	case j.DueAt.After(x.now):
		return because("not_due", "not due yet")
	case parked && r.Line != "":
		return because("key", "its key is at its limit")
	case parked:
		return because("order", "an earlier job must end first")
	case x.queue(j.Queue).why.text != "":
		return x.queue(j.Queue).why
	default:
		return because("turn", "waiting for its turn")
	}
}

func unattended() reason { return because("unattended", "no ecluse process is running it") }

func (x *explainer) batches(batches []job.Batch) []job.Batch {
	for i := range batches {
		if len(batches[i].Queues) > 0 {
			why, until := x.whyBatchWaits(&batches[i])
			batches[i].Waiting, batches[i].WaitingPhrase, batches[i].OpensAt = why.text, why.phrase, until
		}
	}
	return batches
}

func (x *explainer) whyBatchWaits(b *job.Batch) (why reason, until time.Time) {
	attended := x.attended(b.ID)
	for _, name := range b.Queues {
		// A closed queue would hold the batch back even if a process took it up.
		if q := x.queue(name); q.why.text != "" && (attended || q.state != "" || q.opensAt.Sub(x.now) > time.Second) {
			return q.why, q.opensAt
		}
	}
	if !attended {
		return unattended(), until
	}
	if b.Running+b.FollowUps.Running > 0 {
		return reason{}, until
	}
	next := x.view.Select(job.Filter{Batch: b.ID, States: []job.State{job.Queued}}, 1)
	for _, j := range x.jobs(x.view.Records(next, store.WithoutPayload)) {
		return reason{j.Waiting, j.WaitingPhrase}, until
	}
	return reason{}, until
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
	why     reason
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
		return standing{state: "paused", why: because("queue_gone", "its queue is no longer declared")}
	case q.Paused != nil:
		return standing{state: "paused", why: because("paused", "the queue was paused by "+q.Paused.By).with("by", q.Paused.By)}
	case status.Held:
		why := reason{"the queue holds: " + status.HoldReason, job.HoldPhrase(status.Blocked, status.HoldDetail)}
		return standing{state: "held", why: why, opensAt: status.NextProbe}
	case opening.Why == gate.Paused:
		return standing{state: "throttled", why: because(opening.Why.Code(), opening.Why.String()), opensAt: opening.At}
	case slots > 0 && held >= slots:
		return standing{why: because("concurrency", fmt.Sprintf("concurrency is at its limit of %d", slots)).with("n", slots)}
	case opening.Why != gate.Open:
		return standing{why: because(opening.Why.Code(), opening.Why.String()), opensAt: opening.At}
	default:
		return standing{}
	}
}
