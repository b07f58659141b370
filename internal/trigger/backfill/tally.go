package backfill

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/trigger/plan"
)

// tally accounts for the jobs as they stream past.
type tally struct {
	parts []*part
	// open holds, by hook, the parts of the selection that is streaming.
	open    map[string]*part
	commits map[string]struct{}
}

type part struct {
	service.PlanPart
	taken map[string]bool
}

// openParts asks what is taken before the selection's own jobs take any.
func (b *Backfill) openParts(ctx context.Context, s selection) error {
	const askedAtOnce = 5000
	project, t := b.sources.Project, &b.tally
	t.open = map[string]*part{}
	for i, hook := range s.Hooks {
		opened := &part{taken: map[string]bool{}, PlanPart: service.PlanPart{
			Repo: s.repo, Hook: hook.Name, Queue: project.Hooks[hook.Name].Queue, Branches: s.Branches,
			PlanCounts: service.PlanCounts{Capped: s.Capped[i]}, Commits: []service.PlanCommit{},
		}}
		t.parts, t.open[hook.Name] = append(t.parts, opened), opened
		if b.request.Force {
			continue
		}
		for candidates := range slices.Chunk(s.Candidates(i), askedAtOnce) {
			taken, err := b.sources.Taken(ctx, project.Name, hook.Name, candidates)
			if err != nil {
				return err
			}
			maps.Copy(opened.taken, taken)
		}
	}
	return nil
}

func (t *tally) count(spec job.Spec) {
	if t.commits == nil {
		t.commits = map[string]struct{}{}
	}
	t.commits[spec.Once] = struct{}{}
	part := t.open[spec.Hook]
	skipped := part.taken[spec.Once]
	if skipped {
		part.Skipped++
	} else {
		part.Jobs++
	}
	if commit := spec.Origin.Push.Commits[0]; len(part.Commits) < service.MaxPlanCommits {
		part.Commits = append(part.Commits, service.PlanCommit{
			ID: commit.ID, Date: commit.Date, Subject: plan.Subject(commit.Message), Skipped: skipped,
		})
	}
}

// Plan sums up the jobs that Specs has given. It leaves LeastSeconds to whoever
// knows the queues.
func (b *Backfill) Plan() service.Plan {
	sum := service.Plan{Window: b.window, Commits: int64(len(b.tally.commits))}
	for _, part := range b.tally.parts {
		sum.Parts = append(sum.Parts, part.PlanPart)
		sum.Jobs += part.Jobs
		sum.Skipped += part.Skipped
		sum.Capped += part.Capped
	}
	slices.SortFunc(sum.Parts, func(a, b service.PlanPart) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Hook, b.Hook))
	})
	return sum
}
