package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/provider"
)

// maxComplaints keeps a broken loop from filling the log.
const maxComplaints = 20

// steering acts on the lines of a report.
type steering struct {
	attempt    job.Attempt
	line       int
	complaints int

	// Of progress and checkpoints only the latest matter, so they wait for flush.
	progress   job.Progress
	progressed bool
	checkpoint json.RawMessage

	retryAfter *time.Duration
	// refused is why the first spawn that could not be made was not.
	refused error
}

func (s *steering) apply(line []byte) {
	s.line++
	if len(line) > maxLineBytes {
		s.complain(fmt.Errorf("it is longer than %d MiB", maxLineBytes>>20))
		return
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(bytes.ToValidUTF8(line, []byte("\uFFFD")), &fields) != nil {
		s.complain(errors.New(`it is not a JSON object on one line, such as {"progress": 40}`))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if err := s.set(strings.ToLower(key), fields[key]); err != nil {
			s.complain(err)
		}
	}
}

func (s *steering) set(key string, value json.RawMessage) error {
	switch key {
	case "progress":
		percent, ok := number(value)
		if !ok {
			return errors.New("progress must be a number from 0 to 100")
		}
		s.progress.Percent, s.progressed = int(min(max(percent, 0), 100)), true
	case "step":
		s.progress.Step, s.progressed = text(value), true
	case "message":
		s.progress.Message, s.progressed = text(value), true
	case "count":
		return s.count(value)
	case "cost":
		cost, ok := number(value)
		if !ok || cost < 0 || cost > 1<<53 {
			return errors.New("cost must be a number, 0 or more")
		}
		s.attempt.Spent(int64(math.Ceil(cost)))
	case "retry_after":
		wait, ok := provider.ParseWait(text(value))
		if !ok {
			return errors.New(`retry_after must be a number of seconds, or a duration such as "30s"`)
		}
		s.retryAfter = &wait
	case "checkpoint":
		if len(value) > job.MaxCheckpointBytes {
			return fmt.Errorf("a checkpoint may hold %d MiB at most", job.MaxCheckpointBytes>>20)
		}
		s.checkpoint = value
	case "spawn":
		if err := s.spawn(value); err != nil && s.refused == nil {
			s.refused = fmt.Errorf("$ECLUSE_REPORT line %d: cannot spawn: %w", s.line, err)
		}
	default:
		return fmt.Errorf("%q is not one of progress, step, message, count, cost, retry_after, checkpoint and spawn", key)
	}
	return nil
}

func (s *steering) count(value json.RawMessage) error {
	var counts job.Counts
	if json.Unmarshal(value, &counts) != nil {
		return errors.New(`count must give names whole numbers, such as {"vectors": 120}`)
	}
	for name, n := range counts {
		s.attempt.Count(name, n)
	}
	return nil
}

func (s *steering) spawn(value json.RawMessage) error {
	var spec job.Spec
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&spec) != nil || spec.Hook == "" {
		return errors.New(`write {"hook": "NAME"}, with any of input, key, priority, cost and run_at`)
	}
	return s.attempt.Spawn(spec)
}

func (s *steering) flush() {
	if s.checkpoint != nil {
		if err := s.attempt.Checkpoint(s.checkpoint); err != nil {
			s.complain(fmt.Errorf("the checkpoint was not saved: %w", err))
		} else {
			s.checkpoint = nil
		}
	}
	// Progress comes second, so whoever sees it can rely on the checkpoint.
	if s.progressed {
		s.attempt.Progress(s.progress)
		s.progressed = false
	}
}

func (s *steering) complain(err error) {
	if s.complaints++; s.complaints <= maxComplaints {
		job.Note(s.attempt, "$ECLUSE_REPORT line %d: %v", s.line, err)
	} else if s.complaints == maxComplaints+1 {
		job.Note(s.attempt, "$ECLUSE_REPORT has more bad lines, which are not listed")
	}
}

// text returns a string's content, and any other value as it is written.
func text(value json.RawMessage) (content string) {
	if json.Unmarshal(value, &content) != nil {
		return string(value)
	}
	return content
}

// number also reads one in quotes, as shell scripts often write it.
func number(value json.RawMessage) (n float64, ok bool) {
	err := json.Unmarshal([]byte(text(value)), &n)
	return n, err == nil
}
