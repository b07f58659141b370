package job

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
)

// Filter selects the jobs that match every field that is set.
type Filter struct {
	IDs     []ID    `json:"ids,omitempty"`
	Project string  `json:"project,omitempty"`
	Hook    string  `json:"hook,omitempty"`
	Trigger Trigger `json:"trigger,omitempty"`
	States  []State `json:"states,omitempty"`
	Batch   BatchID `json:"batch,omitzero"`
	Partial bool    `json:"partial,omitempty"`
	// Since and Until bound the time of creation; Until is excluded.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// NoCleanUps leaves out on_cancel and on_failure jobs.
	NoCleanUps bool `json:"no_clean_ups,omitempty" hidden:"true"`
}

// Empty reports whether the filter would select every job.
func (f Filter) Empty() bool {
	return len(f.IDs) == 0 && f.Project == "" && f.Hook == "" && f.Trigger == "" && len(f.States) == 0 &&
		f.Batch == 0 && !f.Partial && f.Since.IsZero() && f.Until.IsZero()
}

// Check refuses a misspelt state or trigger, which would quietly select nothing.
func (f Filter) Check() error {
	for _, state := range f.States {
		if !slices.Contains(States(), state) {
			return problem.InField("states", fmt.Errorf("%q is not a state: use one of %s", state, listed(States())))
		}
	}
	if f.Trigger != "" && !slices.Contains(Triggers(), f.Trigger) {
		return problem.InField("trigger", fmt.Errorf("%q is not a trigger: use one of %s", f.Trigger, listed(Triggers())))
	}
	return nil
}

// Cancellation counts what a cancel did, or would do.
type Cancellation struct {
	Removed  int64 `json:"removed"`
	Stopping int64 `json:"stopping"`
	Finished int64 `json:"finished"`
}

// Revival counts what a retry did, or would do.
type Revival struct {
	Retried int64 `json:"retried"`
	// CleaningUp counts the jobs left alone because their follow-up has not ended.
	CleaningUp int64 `json:"cleaning_up"`
	// Batches and Jobs are what to follow: the batches that were reopened, and
	// the retried jobs that belong to none.
	Batches []BatchID `json:"batches,omitempty"`
	Jobs    []ID      `json:"jobs,omitempty"`
	// At is when the retry began, by the store's clock. It tells the jobs that
	// have failed again from those that were left as they were.
	At time.Time `json:"at,omitzero"`
}

func listed[T ~string](words []T) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, ", ")
}
