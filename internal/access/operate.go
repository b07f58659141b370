package access

import (
	"context"
	"slices"
	"strings"

	"github.com/ecluse/ecluse/internal/service"
)

func (g guard) Projects(ctx context.Context, request service.ProjectsRequest) ([]service.Project, error) {
	var own string
	if err := permit(ctx, service.Viewer, &own); err != nil {
		return nil, err
	}
	projects, err := g.inner.Projects(ctx, request)
	return slices.DeleteFunc(slices.Clone(projects), func(p service.Project) bool { return own != "" && p.Name != own }), err
}

func (g guard) Queues(ctx context.Context, project string) ([]service.Queue, error) {
	return within(ctx, service.Viewer, &project, &project, g.inner.Queues)
}

func (g guard) SetQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return changeQueue(ctx, change, g.inner.SetQueue)
}

func (g guard) PauseQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return changeQueue(ctx, change, g.inner.PauseQueue)
}

func (g guard) ResumeQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return changeQueue(ctx, change, g.inner.ResumeQueue)
}

func (g guard) ResetQueue(ctx context.Context, change service.QueueChange) (service.Queue, error) {
	return changeQueue(ctx, change, g.inner.ResetQueue)
}

func changeQueue(ctx context.Context, change service.QueueChange,
	call func(context.Context, service.QueueChange) (service.Queue, error),
) (service.Queue, error) {
	// A queue's full name, project/queue, names a project too.
	if project, _, full := strings.Cut(change.Queue, "/"); full {
		if err := permit(ctx, service.Operator, &project); err != nil {
			return service.Queue{}, err
		}
	}
	return within(ctx, service.Operator, &change, &change.Project, call)
}

func (g guard) Audit(ctx context.Context, filter service.AuditFilter, page service.Page) (service.List[service.AuditEntry], error) {
	if err := permit(ctx, service.Viewer, &filter.Project); err != nil {
		return service.List[service.AuditEntry]{}, err
	}
	return g.inner.Audit(ctx, filter, page)
}

func (g guard) CreateToken(ctx context.Context, caller service.Caller) (service.Token, error) {
	if err := Everywhere(ctx, service.Admin); err != nil {
		return service.Token{}, err
	}
	return g.inner.CreateToken(ctx, caller)
}

func (g guard) Tokens(ctx context.Context) ([]service.Token, error) {
	if err := Everywhere(ctx, service.Admin); err != nil {
		return nil, err
	}
	return g.inner.Tokens(ctx)
}

func (g guard) RevokeToken(ctx context.Context, name string) error {
	if err := Everywhere(ctx, service.Admin); err != nil {
		return err
	}
	return g.inner.RevokeToken(ctx, name)
}
