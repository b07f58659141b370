package store

import (
	"math"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/job"
)

// conditions builds a WHERE clause. Its values only ever travel as arguments.
type conditions struct {
	text string
	args []any
}

func (c conditions) and(text string, args ...any) conditions {
	if c.text != "" {
		text = c.text + " AND " + text
	}
	return conditions{text, slices.Concat(c.args, args)}
}

func (c conditions) ifSet(text, value string) conditions {
	if value == "" {
		return c
	}
	return c.and(text, value)
}

// bounds are the ids that a filter's times allow: from, up to but not including before.
func bounds(f job.Filter) (from, before int64) {
	if f.Until.IsZero() {
		return stamp(f.Since), math.MaxInt64
	}
	return stamp(f.Since), stamp(f.Until)
}

// states are those that a filter allows.
func states(f job.Filter) []job.State {
	return slices.DeleteFunc(job.States(), func(s job.State) bool {
		return len(f.States) > 0 && !slices.Contains(f.States, s) || f.Partial && !s.Partial(1)
	})
}

// Within reports whether a filter could select jobs of the lane.
func (l *Lane) Within(f job.Filter) bool {
	from, before := bounds(f)
	return !l.Hidden && int64(l.LastJob) >= from && int64(l.ID) < before &&
		(f.Project == "" || f.Project == l.Project) && (f.Hook == "" || f.Hook == l.Hook) &&
		(f.Trigger == "" || f.Trigger == l.Trigger) && (f.Batch == 0 || f.Batch == l.Batch) &&
		(!f.NoCleanUps || !l.Trigger.CleansUp())
}

// lanesWithin visits the lanes that a filter could select from, highest
// ceiling first, until visit returns false.
func (v *View) lanesWithin(f job.Filter, visit func(*Lane) bool) {
	const page = 128
	from, before := bounds(f)
	where := conditions{}.and("NOT hidden AND ceiling >= ? AND id < ?", from, before).
		ifSet("project = ?", f.Project).ifSet("hook = ?", f.Hook).ifSet(`"trigger" = ?`, string(f.Trigger))
	if f.Batch != 0 {
		where = where.and("batch = ?", int64(f.Batch))
	}
	tallies := []string{"0"}
	for _, state := range states(f) {
		if state == job.Cancelling {
			state = job.Running
		}
		tallies = append(tallies, string(state))
	}
	where = where.and(strings.Join(tallies, " + ") + " > 0")
	for ceiling, id := job.ID(math.MaxInt64), LaneID(0); ; {
		rest := where.and("ceiling <= ? AND (ceiling < ? OR id < ?) ORDER BY ceiling DESC, id DESC LIMIT ?",
			int64(ceiling), int64(ceiling), int64(id), page)
		lanes := v.lanesWhere(rest.text, rest.args...)
		for i := range lanes {
			if lanes[i].Within(f) && !visit(&lanes[i]) {
				return
			}
		}
		if len(lanes) < page {
			return
		}
		ceiling, id = lanes[page-1].ceiling, lanes[page-1].ID
	}
}

// sources are queries that between them give the ids of a lane's jobs in a
// state, or in any state for "". Each is one range of one index.
func (l *Lane) sources(f job.Filter, state job.State) []conditions {
	from, before := bounds(f)
	source := func(table string, from, before int64) conditions {
		return conditions{}.and(" FROM "+table+" WHERE lane = ? AND id >= ? AND id < ?", int64(l.ID), from, before)
	}
	switch state {
	case "":
		return []conditions{source("jobs", from, before)}
	case job.Queued:
		inLine := source("jobs j", max(from, int64(l.Reached)+1), before)
		if l.Holes {
			inLine = inLine.and(untouched)
		}
		return []conditions{inLine, source("waiting", from, before)}
	case job.Running, job.Cancelling:
		return []conditions{source("running", from, before).and("cancelling = ?", state == job.Cancelling)}
	case job.Succeeded:
		if !l.Holes {
			before = min(before, int64(l.Reached)+1)
		}
		return []conditions{source("jobs j", from, before).
			and("(SELECT o.state FROM outcomes o WHERE o.id = j.id) = 'succeeded'")}
	default:
		ended := source("outcomes", from, before).and("state <> 'succeeded' AND state = ?", string(state))
		if f.Partial {
			ended = ended.and("attempts > 0")
		}
		return []conditions{ended}
	}
}

// Select lists the newest jobs that match a filter.
func (v *View) Select(f job.Filter, limit int) (ids []job.ID) {
	if len(f.IDs) > 0 {
		for _, r := range v.named(f) {
			ids = append(ids, r.ID)
		}
		return ids[:min(limit, len(ids))]
	}
	wanted := states(f)
	if len(wanted) == len(job.States()) {
		wanted = []job.State{""}
	}
	v.lanesWithin(f, func(lane *Lane) bool {
		if len(ids) == limit && lane.LastJob < ids[limit-1] {
			return lane.ceiling >= ids[limit-1]
		}
		for _, state := range wanted {
			if state != "" && lane.In(state) == 0 {
				continue
			}
			for _, source := range lane.sources(f, state) {
				ids = append(ids, v.column[job.ID]("SELECT id"+source.text+" ORDER BY id DESC LIMIT ?", append(source.args, limit)...)...)
			}
		}
		slices.SortFunc(ids, func(a, b job.ID) int { return int(b - a) })
		ids = ids[:min(limit, len(ids))]
		return true
	})
	return ids
}

// Count counts the jobs that match a filter, by state.
func (v *View) Count(f job.Filter) map[job.State]int64 {
	counts := map[job.State]int64{}
	if len(f.IDs) > 0 {
		for _, r := range v.named(f) {
			counts[r.State]++
		}
		return counts
	}
	from, before := bounds(f)
	v.lanesWithin(f, func(lane *Lane) bool {
		whole := from <= int64(lane.ID) && int64(lane.LastJob) < before && !f.Partial
		for _, state := range states(f) {
			if lane.In(state) == 0 || whole && (state == job.Queued || state.Ended()) {
				counts[state] += lane.In(state)
				continue
			}
			for _, source := range lane.sources(f, state) {
				var n int64
				v.one("SELECT count(*)"+source.text, source.args, &n)
				counts[state] += n
			}
		}
		return true
	})
	return counts
}

// named returns the jobs that a filter names by id and that pass the rest of it.
func (v *View) named(f job.Filter) []Record {
	records := v.Records(f.IDs, WithoutPayload)
	var laneIDs []LaneID
	for _, r := range records {
		laneIDs = append(laneIDs, r.Lane)
	}
	lanes, allowed := v.lanesByID(laneIDs), states(f)
	from, before := bounds(f)
	return slices.DeleteFunc(records, func(r Record) bool {
		lane := lanes[r.Lane]
		return !lane.Within(f) || !slices.Contains(allowed, r.State) || f.Partial && r.Attempts == 0 ||
			int64(r.ID) < from || int64(r.ID) >= before
	})
}

// LaneJobs lists a lane's oldest jobs, whether or not it is hidden.
func (v *View) LaneJobs(lane LaneID, limit int) []job.ID {
	return v.column[job.ID]("SELECT id FROM jobs WHERE lane = ? ORDER BY id LIMIT ?", int64(lane), limit)
}
