package local

import (
	"slices"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// maxInHand bounds the running jobs, queued jobs and open batches of a survey.
	maxInHand = 50
	// maxNews bounds the endings, and the new jobs, that a change lists, and
	// maxMissed the endings in a snapshot.
	maxNews   = 200
	maxMissed = 1000
	// sample is how many are listed when they cannot all be.
	sample = 10
)

// survey is the work in hand, and the news since some time, as of one moment.
type survey struct {
	at      time.Time
	jobs    []job.Job
	batches []job.Batch
	// general holds the ids that are there for every watcher, not only for those who follow them.
	general   map[int64]bool
	truncated bool
}

// quest is what a survey looks for.
type quest struct {
	snapshot bool
	// after is zero when no news is wanted.
	after time.Time
	// followed are read whatever their state. So are recheck, which were running.
	followed, recheck []job.ID
	followedBatches   []job.BatchID
}

func (q quest) survey(v *store.View, now time.Time) *survey {
	s := &survey{at: v.Clock(), general: map[int64]bool{}}
	jobs := slices.Concat(q.recheck, q.running(v, s))
	batches := s.bounded(v.OpenBatches(maxInHand+1), maxInHand, maxInHand)
	limit, kept := maxNews, sample
	if q.snapshot {
		limit, kept = maxMissed, maxMissed
		jobs = append(jobs, s.bounded(v.Select(job.Filter{States: []job.State{job.Queued}}, maxInHand+1), maxInHand, maxInHand)...)
	} else {
		jobs = append(jobs, s.bounded(v.Select(job.Filter{Since: q.after.Add(1)}, limit+1), limit, kept)...)
	}
	if !q.after.IsZero() {
		jobs = append(jobs, s.bounded(v.EndedAfter(q.after, limit+1), limit, kept)...)
		batches = append(batches, s.bounded(v.BatchesEndedAfter(q.after, limit+1), limit, limit)...)
	}
	for _, id := range jobs {
		s.general[int64(id)] = true
	}
	for _, id := range batches {
		s.general[int64(id)] = true
	}
	x := explain(v, now)
	s.jobs = x.jobs(v.Records(append(jobs, q.followed...), store.WithoutPayload))
	for i := range s.jobs {
		s.jobs[i].Checkpoint = nil
	}
	s.batches = x.batches(v.Batches(append(batches, q.followedBatches...)))
	return s
}

// running lists the running jobs. In a crowd, a change leaves out those that have
// only just begun: most will have ended before anyone could read them.
func (q quest) running(v *store.View, s *survey) []job.ID {
	ids := s.bounded(v.Running(store.Never(), maxInHand+1), maxInHand, maxInHand)
	if s.truncated && !q.snapshot {
		return v.Running(q.after, maxInHand)
	}
	return ids
}

// bounded returns ids whole if they are within limit, or else the first kept of them.
func (s *survey) bounded[T any](ids []T, limit, kept int) []T {
	if len(ids) <= limit {
		return ids
	}
	s.truncated = true
	return ids[:kept]
}
