package app

import (
	"context"

	"github.com/ecluse/ecluse/internal/local"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/sheet"
)

// Sheet implements service.Sheets.
func (a *App) Sheet(ctx context.Context, request service.SheetRequest) (service.Sheet, error) {
	return sheet.Maker{Store: a.store, Source: a, QueueRetry: a.queueRetry}.Sheet(ctx, request)
}

// queueRetry is zero for a queue that has left its file, and is listed for its jobs.
func (a *App) queueRetry(projectName, name string) service.Retry {
	project, err := a.loaded.Load().project(projectName)
	if err != nil || project.Queues[name] == nil {
		return service.Retry{}
	}
	return local.RetryView(project.Queues[name].Retry.Policy)
}
