package job

import "time"

// Batch is the jobs of one push, backfill, scheduled run or bulk submit.
type Batch struct {
	ID      BatchID `json:"id"`
	Project string  `json:"project"`
	Trigger Trigger `json:"trigger"`
	Title   string  `json:"title,omitempty"`
	// State is final only once every job and follow-up has ended.
	State State    `json:"state"`
	Hooks []string `json:"hooks"`
	// Tally counts the jobs that were submitted or spawned.
	Tally
	// Skipped counts the jobs left out because their work was done or in hand.
	Skipped   int64  `json:"skipped"`
	Counts    Counts `json:"counts"`
	FollowUps Tally  `json:"follow_ups"`
	Usage     Usage  `json:"usage"`
	Percent   int    `json:"progress"`
	// Queues are those that it has jobs queued on, and Waiting why they wait.
	Queues        []string `json:"queues,omitempty"`
	Waiting       string   `json:"waiting,omitempty"`
	WaitingPhrase Phrase   `json:"waiting_phrase,omitzero"`
	// OpensAt is when the queue that it waits for opens, if that is known.
	OpensAt   time.Time `json:"opens_at,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	// ArchivedIn is the file of the archive that holds it, once it has left the store.
	ArchivedIn string `json:"archived_in,omitempty"`
}

// Tally counts jobs by state. Running includes those being cancelled.
type Tally struct {
	Total     int64 `json:"total"`
	Queued    int64 `json:"queued"`
	Running   int64 `json:"running"`
	Succeeded int64 `json:"succeeded"`
	Failed    int64 `json:"failed"`
	Cancelled int64 `json:"cancelled"`
}

// Open counts the jobs that have not ended.
func (t Tally) Open() int64 { return t.Queued + t.Running }

// Plus returns the sum of two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{
		t.Total + other.Total, t.Queued + other.Queued, t.Running + other.Running,
		t.Succeeded + other.Succeeded, t.Failed + other.Failed, t.Cancelled + other.Cancelled,
	}
}

// Move counts one job's change of state.
func (t *Tally) Move(from, to State) {
	*t.of(from)--
	*t.of(to)++
}

// Remove stops counting one job.
func (t *Tally) Remove(state State) {
	*t.of(state)--
	t.Total--
}

// In counts the jobs in one state.
func (t Tally) In(state State) int64 { return *t.of(state) }

func (t *Tally) of(state State) *int64 {
	switch state {
	case Queued:
		return &t.Queued
	case Succeeded:
		return &t.Succeeded
	case Failed:
		return &t.Failed
	case Cancelled:
		return &t.Cancelled
	default:
		return &t.Running
	}
}

// State sums up the tally in one word: the worst ending, once all have ended.
func (t Tally) State() State {
	switch {
	case t.Total > 0 && t.Queued == t.Total:
		return Queued
	case t.Open() > 0:
		return Running
	case t.Failed > 0:
		return Failed
	case t.Cancelled > 0:
		return Cancelled
	default:
		return Succeeded
	}
}

// Usage is the quota that work has taken.
type Usage struct {
	// Attempts counts the attempts that have ended, and Throttled the refused ones.
	Attempts  int64 `json:"attempts"`
	Throttled int64 `json:"throttled"`
	Cost      int64 `json:"cost"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Attempts + other.Attempts, u.Throttled + other.Throttled, u.Cost + other.Cost}
}
