package app

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gateway"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/store"
)

// Gateway is the handler for gateway.Prefix. It takes job tokens, and the API
// tokens that tokens knows unless that is nil.
func (a *App) Gateway(tokens service.Authenticator) http.Handler {
	return gateway.New(gateway.Options{Engine: a.engine, Upstream: a.upstream, Authenticator: tokens, OwnKey: a.ownKey, Sender: a.client})
}

// route is a gateway's upstream, or why it cannot be used.
type route struct {
	upstream *gateway.Upstream
	err      error
}

func routes(projects []*config.Project) map[string]route {
	guests := map[string][]string{}
	for _, project := range projects {
		for _, queue := range queuesUsed(project) {
			guests[queue] = append(guests[queue], project.Name)
		}
	}
	found := map[string]route{}
	for _, project := range projects {
		for _, queue := range project.Queues {
			if name := store.Qualify(project.Name, queue.Name); queue.Upstream != nil {
				upstream, err := gateway.NewUpstream(project, queue, guests[name])
				found[name] = route{upstream, err}
			}
		}
	}
	return found
}

// queuesUsed lists the qualified names of the queues that a project's hooks name.
func queuesUsed(project *config.Project) (queues []string) {
	for _, hook := range project.Hooks {
		queues = append(queues, hook.Queue, cmp.Or(hook.Via, hook.Queue))
	}
	slices.Sort(queues)
	return slices.Compact(queues)
}

func (a *App) upstream(project, queue string) (*gateway.Upstream, error) {
	routes, name := a.loaded.Load().routes, store.Qualify(project, queue)
	if route, found := routes[name]; found {
		return route.upstream, route.err
	}
	var known []string
	for _, other := range slices.Sorted(maps.Keys(routes)) {
		if owner, gateway := store.Unqualify(other); owner == project {
			known = append(known, gateway)
		}
	}
	return nil, problem.New(problem.NotFound, "project %q has no queue %q with an upstream%s", project, queue, spelling.Suggest(queue, known))
}

// gatewayOf gives the URL of a project's gateways, for its jobs. It is nil when the project can use none.
func (a *App) gatewayOf(c *catalog, project *config.Project) func() string {
	for name := range c.routes {
		if owner, _ := store.Unqualify(name); owner != project.Name && !slices.Contains(queuesUsed(project), name) {
			continue
		}
		return func() string {
			if url := a.jobGateway.URL(); url != "" {
				return url + gateway.Prefix + project.Name
			}
			return ""
		}
	}
	return nil
}
