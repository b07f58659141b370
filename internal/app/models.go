package app

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/action/agent"
	"github.com/ecluse/ecluse/internal/action/index"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/gateway"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/store"
)

// searchPatience is long enough for a budget of tokens a minute to open again.
const searchPatience = 2 * time.Minute

func (a *App) agent(project *config.Project, hook *config.Hook) *agent.Action {
	repos := a.repos(project)
	return agent.New(project, hook, agent.Options{At: repos.at, Tip: repos.tip, Client: a.modelClient(hook)})
}

func (a *App) index(project *config.Project, hook *config.Hook) *index.Action {
	return index.New(project, hook, index.Options{
		DefaultFile: a.dir.Join("indexes", project.Name, hook.Name+".db"),
		Tip:         a.repos(project).tip, Client: a.modelClient(hook), StandBy: a.standBy,
		Limits: func(ctx context.Context) (gate.Limits, error) {
			return a.store.Get(ctx, func(v *store.View) gate.Limits { return v.Queue(hook.Via).Limits })
		},
	})
}

// modelClient calls a hook's gateway as a script would. No proxy is ever used for loopback.
func (a *App) modelClient(hook *config.Hook) func(token string) model.Client {
	return func(token string) model.Client {
		return model.Client{URL: a.jobGateway.URL() + gateway.Prefix + hook.Via, Token: token, Sender: a.client}
	}
}

// standBy treats an attempt as one that waits on a gateway, as the job that it waits for does.
func (a *App) standBy(attempt job.Attempt) (resume func()) {
	loan, found := a.engine.Borrow(attempt.Token())
	if !found {
		return func() {}
	}
	restart := loan.HoldTimeout()
	return func() {
		restart()
		loan.Return()
	}
}

// Search implements service.Searcher.
func (a *App) Search(ctx context.Context, request service.SearchRequest) (none service.SearchResult, _ error) {
	c := a.loaded.Load()
	project, err := c.project(request.Project)
	if err != nil {
		return none, err
	}
	hook, err := findHook(project, request.Hook)
	if err != nil {
		return none, err
	}
	question, limit := strings.TrimSpace(request.Question), cmp.Or(request.Limit, service.DefaultMatches)
	switch {
	case hook.Index == nil:
		return none, problem.New(problem.Invalid, "hook %s keeps no index: its action is %s", hook.Name, hook.Action)
	case c.unset(hook) != nil:
		return none, c.unset(hook)
	case question == "" || len(question) > service.MaxQuestionBytes:
		return none, problem.InField("question", problem.New(problem.Invalid, "a question has from 1 to %d bytes", service.MaxQuestionBytes))
	case limit < 1 || limit > service.MaxMatches:
		return none, problem.InField("limit", problem.New(problem.Invalid, "the limit is from 1 to %d", service.MaxMatches))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, searchPatience, problem.New(problem.Unavailable,
		"the question could not be embedded in time: `ecluse queue list` says what queue %s waits for", hook.Via))
	defer cancel()
	found, err := a.index(project, hook).Search(ctx, a.ownKey, question, limit)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return found, err
}
