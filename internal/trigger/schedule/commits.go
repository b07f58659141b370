package schedule

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/ecluse/ecluse/internal/engine"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/trigger/alert"
)

const (
	// The wait before reading a repo again doubles from the first figure to the second.
	firstRetry, rarestRetry = 5 * time.Second, 5 * time.Minute
	// alertFailures failures in a row to read a repo open an alert.
	alertFailures = 3
	// readTimeout bounds the reading of one run's commits, with a first clone.
	readTimeout = time.Hour
)

// Commits is the branch whose commits a schedule hands to its runs.
type Commits = store.Commits

// History reads a project's repos.
type History interface {
	// Uncovered finds a branch's commits that covered does not reach. Where that
	// is empty or has vanished, it finds those made since a time.
	Uncovered(ctx context.Context, commits Commits, covered string, since time.Time) (Backlog, error)
}

// Backlog is the commits that a run has to cover.
type Backlog struct {
	Tip string
	// Jobs have their push and their title, and are read once.
	Jobs iter.Seq2[job.Spec, error]
}

// submission is the batch of a schedule's uncovered commits, and the tip that they reach.
func (sc *Scheduler) submission(ctx context.Context, s *store.Schedule, like job.Spec) (engine.Submission, string, error) {
	history := sc.project(s.Project).history
	if history == nil {
		return engine.Submission{}, "", problem.New(problem.Invalid, "this process has no repo %q", s.Commits.Repo)
	}
	// Git rounds a commit's date down, and a schedule's first window begins on a second that was rounded up.
	backlog, err := history.Uncovered(ctx, *s.Commits, s.Covered, like.Origin.Window.From.Add(-time.Second))
	jobs := func(yield func(job.Spec, error) bool) {
		for chunk, err := range backlog.Jobs {
			if like.Title, like.Origin.Push = chunk.Title, chunk.Origin.Push; !yield(like, err) {
				return
			}
		}
	}
	return engine.Submission{Project: s.Project, Title: s.Hook, Jobs: jobs}, backlog.Tip, err
}

// errOvertaken says that a schedule moved on while its commits were being read.
var errOvertaken = errors.New("the run has been started elsewhere, or is no longer owed")

// read starts the run that a schedule is owed, or stores why it could not.
func (sc *Scheduler) read(ctx context.Context, seen *store.Schedule) error {
	bounded, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	window := windowOf(seen)
	submission, tip, failure := sc.submission(bounded, seen, job.Spec{Hook: seen.Hook, Origin: job.Origin{Window: &window}})
	if failure == nil {
		submission.Trigger, submission.DropEmpty = job.TriggerSchedule, true
		submission.Seal = func(tx *engine.Tx, batch job.BatchID) error {
			s := sc.load(tx, seen.Project, seen.Hook)
			if !s.awaits(seen) {
				return errOvertaken
			}
			s.sealed(batch, window, tip)
			s.save()
			return nil
		}
		_, failure = sc.engine.SubmitBatch(bounded, submission)
	}
	if failure == nil {
		return nil
	}
	return sc.engine.Do(ctx, func(tx *engine.Tx) error {
		s := sc.load(tx, seen.Project, seen.Hook)
		// Nodes that fail together count once.
		if !errors.Is(failure, errOvertaken) && s.awaits(seen) && s.Trouble.Failures == seen.Trouble.Failures {
			s.unreadable(sc.project(s.Project).masker.Error(failure))
		}
		s.save()
		return nil
	})
}

// awaits reports whether the schedule still waits for the commits that it did when it was seen.
func (s *schedule) awaits(seen *store.Schedule) bool {
	return len(s.Owed) > 0 && s.Owed[0].Equal(seen.Owed[0]) && same(s.Commits, seen.Commits) && s.Covered == seen.Covered && !s.busy()
}

func (s *schedule) sealed(batch job.BatchID, window job.Window, tip string) {
	if s.Trouble != (store.Trouble{}) {
		s.Trouble = store.Trouble{}
		s.clearAlert()
	}
	if batch != 0 {
		s.started(batch, window, tip)
		return
	}
	s.skip(s.Owed[0], s.Owed[0], skipNoCommits)
	s.Owed = s.Owed[1:]
	s.cover(window.To, tip)
	if s.Run != nil {
		// Should a retry mend that run, it must not take the coverage back.
		s.Run.Until, s.Run.Tip = window.To, tip
	}
}

func (s *schedule) unreadable(failure error) {
	wait := min(firstRetry<<min(s.Trouble.Failures, 16), rarestRetry)
	s.Trouble = store.Trouble{Failures: s.Trouble.Failures + 1, Error: failure.Error(), RetryAt: s.now.Add(wait)}
	if s.Trouble.Failures == alertFailures {
		alert.Open(s.tx, s.subject(), fmt.Sprintf("a run is waiting for its commits: %v", failure),
			job.Phrase{Code: "alert.commits"}.With("detail", failure))
	}
}

func same[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }
