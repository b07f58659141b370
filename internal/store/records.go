package store

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/backoff"
	"github.com/ecluse/ecluse/internal/job"
)

// Record is a job as it is stored.
type Record struct {
	ID   job.ID
	Lane LaneID
	Traits
	Input json.RawMessage
	// Origin is a job.Origin, or nil.
	Origin json.RawMessage

	State job.State
	// Waiting is set for a queued job that has been taken from its lane's line.
	// It is then due at Due, or is parked when that is Never.
	Waiting bool
	Due     time.Time
	// Line is the queue and key that the job is parked on or is running under.
	Line           string
	Attempts       int
	Started, Ended time.Time
	// Memo is nil while there is nothing to remember.
	Memo     *Memo
	Result   json.RawMessage
	FollowUp job.ID
}

// Traits are the small, fixed facts of a job.
type Traits struct {
	Title string    `json:"title,omitempty"`
	Key   string    `json:"key,omitempty"`
	Cost  int64     `json:"cost,omitempty"`
	RunAt time.Time `json:"run_at,omitzero"`
	Once  string    `json:"once,omitempty"`
	Chain string    `json:"chain,omitempty"`
}

// Memo is what a job's attempts leave behind.
type Memo struct {
	History    backoff.History `json:"history,omitzero"`
	Progress   job.Progress    `json:"progress,omitzero"`
	Checkpoint json.RawMessage `json:"checkpoint,omitempty"`
	// Counts are the job's totals. The next attempt starts from Kept, which are
	// those of its checkpoint, so that repeated work is not counted twice.
	Counts    job.Counts `json:"counts,omitempty"`
	Kept      job.Counts `json:"kept,omitempty"`
	Error     string     `json:"error,omitempty"`
	ErrorKind string     `json:"error_kind,omitempty"`
	// Place is the job's place in its chain, once a retry has moved it to the end.
	Place int64 `json:"place,omitempty"`
}

// Remembered returns a copy of the record's memo.
func (r *Record) Remembered() Memo {
	if r.Memo == nil {
		return Memo{}
	}
	return *r.Memo
}

// DecodeOrigin reads the record's origin, if it has one.
func (r *Record) DecodeOrigin(origin *job.Origin) error {
	if r.Origin == nil {
		return nil
	}
	return json.Unmarshal(r.Origin, origin)
}

// Payload says whether to read the large parts of a record: input, origin and result.
type Payload bool

// The choices of Payload.
const (
	WithPayload    Payload = true
	WithoutPayload Payload = false
)

const (
	recordColumns = `SELECT j.id, j.lane, j.traits,
		coalesce(o.state, CASE WHEN r.cancelling THEN 'cancelling' WHEN r.id > 0 THEN 'running' ELSE 'queued' END),
		w.id IS NOT NULL, w.due, coalesce(w.line, r.line, ''), coalesce(o.attempts, r.attempts, w.attempts),
		coalesce(o.started, r.started), o.ended, coalesce(o.memo, r.memo, w.memo), o.follow_up`
	recordTables = ` FROM jobs j LEFT JOIN waiting w ON w.id = j.id LEFT JOIN running r ON r.id = j.id
		LEFT JOIN outcomes o ON o.id = j.id WHERE j.id IN ({rows})`
)

// Records returns the jobs that exist among ids, newest first.
func (v *View) Records(ids []job.ID, payload Payload) []Record {
	query := recordColumns + ", NULL, NULL, NULL" + recordTables
	if payload {
		query = recordColumns + ", j.input, j.origin, o.result" + recordTables
	}
	records := v.list(func(r *Record) []any {
		return []any{
			integer(&r.ID), integer(&r.Lane), decoded(&r.Traits), (*string)(&r.State), &r.Waiting, moment(&r.Due),
			&r.Line, integer(&r.Attempts), moment(&r.Started), moment(&r.Ended), decoded(&r.Memo),
			integer(&r.FollowUp), raw(&r.Input), raw(&r.Origin), raw(&r.Result),
		}
	}, query, idRows(ids))
	slices.SortFunc(records, func(a, b Record) int { return int(b.ID - a.ID) })
	return slices.CompactFunc(records, func(a, b Record) bool { return a.ID == b.ID })
}

// InsertJobs stores new jobs, whose lanes the caller has advanced.
func (tx *Tx) InsertJobs(records []*Record) {
	var bare, full rows
	for _, r := range records {
		if r.Traits == (Traits{}) && r.Origin == nil {
			bare.add(int64(r.ID), int64(r.Lane), []byte(r.Input))
		} else {
			full.add(int64(r.ID), int64(r.Lane), tx.encode(&r.Traits), []byte(r.Input), []byte(r.Origin))
		}
	}
	tx.send("INSERT INTO jobs (id, lane, input) {rows}", bare)
	tx.send("INSERT INTO jobs (id, lane, traits, input, origin) {rows}", full)
}

// DeleteJobs removes jobs that have no attempt under way, and all that is kept
// with them. The caller corrects their lanes.
func (tx *Tx) DeleteJobs(ids []job.ID) {
	table := idRows(ids)
	for _, from := range []string{
		"jobs WHERE id", "waiting WHERE id", "outcomes WHERE id", "tries WHERE job", "logs WHERE job", "artifacts WHERE job",
	} {
		tx.send("DELETE FROM "+from+" IN ({rows})", table)
	}
}

// Job is the record as users see it.
func (r *Record) Job(lane *LaneKey) job.Job {
	memo := r.Remembered()
	view := job.Job{
		ID: r.ID, Project: lane.Project, Hook: lane.Hook, Trigger: lane.Trigger, State: r.State,
		Attempts: r.Attempts, Partial: r.State.Partial(r.Attempts), Progress: memo.Progress, Result: r.Result,
		ErrorKind: memo.ErrorKind, Title: r.Title, Input: r.Input, Batch: lane.Batch, Queue: lane.Queue,
		Key: r.Key, Priority: lane.Priority(), Cost: r.Cost, Counts: memo.Counts, Checkpoint: memo.Checkpoint,
		CreatedAt: r.ID.Created(), StartedAt: r.Started, EndedAt: r.Ended,
	}
	if memo.Error != "" {
		view.Error = &memo.Error
	}
	switch {
	case r.State == job.Succeeded:
		view.Percent = 100
	case r.State == job.Queued && !r.Waiting:
		view.DueAt = r.RunAt
	case r.State == job.Queued && r.Due.Before(Never()):
		view.DueAt = r.Due
	}
	return view
}

// Jobs returns records as users see them.
func (v *View) Jobs(records []Record) []job.Job {
	var laneIDs []LaneID
	var followUpIDs []job.ID
	for _, r := range records {
		laneIDs = append(laneIDs, r.Lane)
		if r.FollowUp != 0 {
			followUpIDs = append(followUpIDs, r.FollowUp)
		}
	}
	followUps := map[job.ID]*job.FollowUp{}
	if len(followUpIDs) > 0 {
		for _, j := range v.Jobs(v.Records(followUpIDs, WithoutPayload)) {
			followUps[j.ID] = &job.FollowUp{ID: j.ID, Hook: j.Hook, State: j.State}
		}
	}
	lanes := v.lanesByID(laneIDs)
	jobs := make([]job.Job, len(records))
	for i, r := range records {
		lane := lanes[r.Lane]
		jobs[i] = r.Job(&lane.LaneKey)
		jobs[i].FollowUp = followUps[r.FollowUp]
	}
	return jobs
}

func (v *View) lanesByID(ids []LaneID) map[LaneID]Lane {
	slices.Sort(ids)
	lanes := map[LaneID]Lane{}
	for _, lane := range v.lanesWhere("id IN ({rows})", idRows(slices.Compact(ids))) {
		lanes[lane.ID] = lane
	}
	return lanes
}

// RecordsWithin returns the first of some jobs with their payloads, and stops
// soon after those reach a size in bytes. It reports whether it left any out.
func (v *View) RecordsWithin(ids []job.ID, size int) (records []Record, cut bool) {
	for some := range slices.Chunk(ids, 16) {
		if size < 0 {
			return records, true
		}
		for _, r := range v.Records(some, WithPayload) {
			size -= len(r.Input) + len(r.Result) + len(r.Remembered().Checkpoint)
			r.Origin = nil
			records = append(records, r)
		}
	}
	return records, false
}
