package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

const (
	// none is how a request clears a field.
	none          = "none"
	maxFieldBytes = 1000
)

type field struct {
	name  string
	value *string
}

func fields(spec *calendar.Spec) []field {
	return []field{
		{"every", &spec.Every}, {"at", &spec.At}, {"cron", &spec.Cron}, {"timezone", &spec.Timezone},
		{"start", &spec.Start}, {"count_from", &spec.CountFrom}, {"missed", &spec.Missed}, {"overlap", &spec.Overlap},
	}
}

// propose is the timing that a request would put in force.
func (sc *Scheduler) propose(s *store.Schedule, request service.ScheduleSpec, now time.Time) (*store.Timing, error) {
	spec, err := overlay(specOf(s), calendar.Spec(request))
	if err != nil {
		return nil, err
	}
	spec.Timezone = cmp.Or(spec.Timezone, sc.project(s.Project).timezone, "UTC")
	proposed := timing(spec, inForce(s), now)
	d, err := compile(proposed)
	switch {
	case err != nil:
		return nil, inSpec(err)
	case request.At != "" && d.after(now).IsZero():
		return nil, problem.InField("spec.at", fmt.Errorf("at: %q has passed in %s: give a later date", spec.At, d.Zone))
	}
	return proposed, nil
}

// overlay lays a change over a spec. A new kind of calendar replaces the old
// kind, with the fields that only made sense for that.
func overlay(spec, change calendar.Spec) (calendar.Spec, error) {
	given := func(value string) bool { return strings.TrimSpace(value) != "" && !clears(value) }
	switch {
	case given(change.At):
		spec.Every, spec.Cron, spec.Start, spec.CountFrom = "", "", "", ""
	case given(change.Cron):
		spec.Every, spec.At, spec.CountFrom = "", "", ""
	case given(change.Every):
		spec.At, spec.Cron = "", ""
	}
	kept := fields(&spec)
	for i, f := range fields(&change) {
		switch value := strings.TrimSpace(*f.value); {
		case len(value) > maxFieldBytes || strings.ContainsFunc(value, unicode.IsControl):
			return spec, problem.InField("spec."+f.name, fmt.Errorf("%s: write one line of at most %d bytes", f.name, maxFieldBytes))
		case clears(value):
			*kept[i].value = ""
		case value != "":
			*kept[i].value = value
		}
	}
	return spec, nil
}

func clears(value string) bool { return strings.EqualFold(strings.TrimSpace(value), none) }

// inSpec blames the first of a calendar's mistakes on its field in a request.
func inSpec(err error) error {
	if mistake, ok := errors.AsType[*problem.Error](err); ok && mistake.Field != "" {
		return problem.InField("spec."+mistake.Field, fmt.Errorf("%s: %w", mistake.Field, mistake.Err))
	}
	return err
}

// difference says which fields changed, such as "every: 1 day → 2 days".
func difference(before, after calendar.Spec) string {
	var changes []string
	was := fields(&before)
	for i, is := range fields(&after) {
		if *was[i].value != *is.value {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", is.name, cmp.Or(*was[i].value, none), cmp.Or(*is.value, none)))
		}
	}
	return strings.Join(changes, "; ")
}
