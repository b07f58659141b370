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

// selection is the planner's, with the part of the plan for each of its hooks.
type selection struct {
	*plan.Selection
	repo  string
	parts map[string]*part
}

type part struct {
	service.PlanPart
	taken map[string]bool
}

func (b *Backfill) add(repo string, commits *plan.Selection) {
	s := selection{Selection: commits, repo: repo, parts: map[string]*part{}}
	for i, hook := range s.Hooks {
		s.parts[hook.Name] = &part{
			Repo: repo, Hook: hook.Name, Queue: b.sources.Project.Hooks[hook.Name].Queue, Branches: s.Branches,
			Capped: s.Capped[i], Commits: []service.PlanCommit{}, taken: map[string]bool{},
		}
	}
	b.selections = append(b.selections, s)
}

// findTaken must come before the selection's own jobs take any commit.
func (b *Backfill) findTaken(ctx context.Context, s selection) error {
	const askedAtOnce = 5000
	if b.request.Force {
		return nil
	}
	for i, hook := range s.Hooks {
		for candidates := range slices.Chunk(s.Candidates(i), askedAtOnce) {
			taken, err := b.sources.Taken(ctx, b.sources.Project.Name, hook.Name, candidates)
			if err != nil {
				return err
			}
			maps.Copy(s.parts[hook.Name].taken, taken)
		}
	}
	return nil
}

func (p *part) count(spec job.Spec) {
	skipped := p.taken[spec.Once]
	if skipped {
		p.Skipped++
	} else {
		p.Jobs++
	}
	if commit := spec.Origin.Push.Commits[0]; len(p.Commits) < service.MaxPlanCommits {
		p.Commits = append(p.Commits, service.PlanCommit{
			ID: commit.ID, Date: commit.Date, Subject: plan.Subject(commit.Message), Skipped: skipped,
		})
	}
}

// Plan has a part for each repo and hook, and counts the jobs that Specs has
// given so far. It leaves LeastSeconds to whoever knows the queues.
func (b *Backfill) Plan() service.Plan {
	sum := service.Plan{Window: b.window, Commits: int64(len(b.commits))}
	for _, s := range b.selections {
		for _, part := range s.parts {
			sum.Parts = append(sum.Parts, part.PlanPart)
			sum.Jobs += part.Jobs
			sum.Skipped += part.Skipped
			sum.Capped += part.Capped
		}
	}
	slices.SortFunc(sum.Parts, func(a, b service.PlanPart) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Hook, b.Hook))
	})
	return sum
}
