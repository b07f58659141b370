package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
)

// Compile checks a spec. Its error joins one [problem.InField] for each mistake.
func Compile(spec Spec) (*Schedule, error) {
	var (
		schedule Schedule
		mistakes []error
		err      error
	)
	blame := func(field string, err error) {
		if err != nil {
			mistakes = append(mistakes, problem.InField(field, err))
		}
	}
	if schedule.Zone, err = ParseZone(spec.Timezone); err != nil {
		blame("timezone", err)
		schedule.Zone = time.UTC
	}
	blame(schedule.readDates(spec))
	if spec.Start != "" {
		blame("start", schedule.readStart(spec))
	}
	countFrom, err := choose(spec.CountFrom, "start", "finish")
	blame("count_from", err)
	if schedule.FromFinish = countFrom == "finish"; schedule.FromFinish && spec.Every == "" {
		blame("count_from", errors.New("counting from the finish needs an interval: use it with every"))
	}
	schedule.Missed, err = choose(spec.Missed, MissedOnce, MissedSkip, MissedAll)
	blame("missed", err)
	schedule.Overlap, err = choose(spec.Overlap, OverlapSkip, OverlapQueue, OverlapCancel)
	blame("overlap", err)
	if mistakes != nil {
		return nil, errors.Join(mistakes...)
	}
	return &schedule, nil
}

func (s *Schedule) readDates(spec Spec) (field string, err error) {
	tooMany := errors.New("a schedule has only one of every, at and cron")
	switch {
	case spec.Cron != "" && spec.Every+spec.At != "":
		return "cron", tooMany
	case spec.At != "" && spec.Every != "":
		return "at", fmt.Errorf("%w: for the time of day, give every a start, such as start: 2027-01-04 09:00", tooMany)
	case spec.Cron != "":
		s.cron, err = parseCron(spec.Cron)
		return "cron", err
	case spec.At != "":
		s.start, _, err = parseMoment(spec.At, s.Zone)
		return "at", err
	case spec.Every != "":
		if s.every, err = parseInterval(spec.Every); err == nil && s.every.average() < time.Second {
			err = errors.New("the shortest interval is 1 second")
		}
		return "every", err
	}
	return "every", errors.New("a schedule needs one of every, at and cron, such as every: 1 day")
}

func (s *Schedule) readStart(spec Spec) (err error) {
	if spec.At != "" {
		return errors.New("a single run has no start: its date is in at")
	}
	s.start, _, err = parseMoment(spec.Start, s.Zone)
	return err
}

// choose reads one of the choices, of which the first is the default.
func choose[T ~string](text string, choices ...T) (T, error) {
	word := T(strings.ToLower(strings.TrimSpace(text)))
	if word == "" {
		return choices[0], nil
	}
	if slices.Contains(choices, word) {
		return word, nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "", problem.New(problem.Invalid, "%q is not one of %s%s", text, strings.Join(names, ", "), spelling.Suggest(text, names))
}
