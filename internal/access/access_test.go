package access_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/access"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// method is the least role for one method of the service, and the arguments of
// each way in which it can be aimed at project alpha.
type method struct {
	role  service.Role
	calls [][]any
}

func methods(t *testing.T, server *apitest.Server) map[string]method {
	files := server.Finish("alpha", "files").ID
	for range 3 { // enough for an alert
		server.Finish("alpha", "fail")
	}
	schedule := service.ScheduleChange{Project: "alpha", Hook: "echo", Spec: service.ScheduleSpec{Every: "1 day"}}
	_, err := server.App.SetSchedule(server.Context, schedule)
	apitest.Check(t, err)
	batch, err := server.App.SubmitBatch(server.Context, service.BatchRequest{Project: "alpha", Hook: "echo", Jobs: apitest.Repeat(2, apitest.Later())})
	apitest.Check(t, err)
	_, err = server.App.PauseQueue(server.Context, service.QueueChange{Project: "alpha", Queue: "default"})
	apitest.Check(t, err)
	server.Token(service.Viewer, "alpha")
	everything, err := server.App.Jobs(server.Context, job.Filter{}, service.Page{})
	apitest.Check(t, err)
	firstPage, err := server.App.Jobs(server.Context, job.Filter{Project: "alpha"}, service.Page{Limit: 1})
	apitest.Check(t, err)
	var ids []job.ID
	for _, each := range everything.Items {
		ids = append(ids, each.ID)
	}

	page := service.Page{}
	lists := [][]any{{job.Filter{}, page}, {job.Filter{}, service.Page{Cursor: firstPage.Next}}}
	var selections, changes [][]any
	for _, filter := range []job.Filter{{Project: "alpha"}, {IDs: ids}, {Batch: batch.ID}, {Hook: "echo"}, {States: job.States()}} {
		lists = append(lists, []any{filter, page})
		selections = append(selections, []any{service.Selection{Filter: filter}})
	}
	for _, change := range []service.QueueChange{{Project: "alpha", Queue: "default"}, {Queue: "alpha/default"}} {
		change.Settings = map[gate.Setting]string{gate.SettingConcurrency: "1"}
		changes = append(changes, []any{change})
	}
	viewer := func(calls ...[]any) method { return method{service.Viewer, calls} }
	operator := func(calls ...[]any) method { return method{service.Operator, calls} }
	admin := func(calls ...[]any) method { return method{service.Admin, calls} }
	with := func(args ...any) []any { return args }
	return map[string]method{
		"Submit":      operator(with(service.JobRequest{Project: "alpha", Hook: "echo"}), with(service.JobRequest{Hook: "alpha/echo"})),
		"SubmitBatch": operator(with(service.BatchRequest{Project: "alpha", Hook: "echo", Jobs: apitest.Repeat(1, job.Options{})})),
		"Run":         operator(with(service.RunRequest{Project: "alpha", Hook: "echo"})),
		"Backfill":    operator(with(service.BackfillRequest{Project: "alpha"})),
		"Push":        operator(with(service.PushRequest{Project: "alpha"})),
		"Search":      operator(with(service.SearchRequest{Project: "alpha", Hook: "echo", Question: "why"})),
		"Cancel":      operator(selections...),
		"Retry":       operator(selections...),
		"Resume":      operator(with(batch.ID)),
		"SetQueue":    operator(changes...),
		"PauseQueue":  operator(changes...),
		"ResumeQueue": operator(changes...),
		"ResetQueue":  operator(changes...),
		"Job":         viewer(with(files)),
		"Wait":        viewer(with(files)),
		"Detail":      viewer(with(files)),
		"Log":         viewer(with(files, int64(0))),
		"Artifact":    viewer(with(files, "site/é 1%.html")),
		"Batch":       viewer(with(batch.ID)),
		"Jobs":        viewer(lists...),
		"Batches":     viewer(lists...),
		"Watch": viewer(with(service.WatchRequest{}), with(service.WatchRequest{Project: "alpha"}),
			with(service.WatchRequest{Jobs: ids, Batches: []job.BatchID{batch.ID}, Only: true})),
		"Figures":        viewer(with(service.FiguresRequest{}), with(service.FiguresRequest{Project: "alpha"}), with(service.FiguresRequest{Queue: "alpha/default"})),
		"Sheet":          viewer(with(service.SheetRequest{}), with(service.SheetRequest{Project: "alpha"})),
		"Queues":         viewer(with(""), with("alpha")),
		"Schedules":      viewer(with(""), with("alpha")),
		"ScheduleRuns":   viewer(with("alpha", "echo")),
		"NextDates":      viewer(with(service.DatesRequest{Project: "alpha", Hook: "echo", Spec: schedule.Spec})),
		"SetSchedule":    operator(with(schedule)),
		"PauseSchedule":  operator(with(schedule)),
		"ResumeSchedule": operator(with(schedule)),
		"ResetSchedule":  operator(with(schedule)),
		"Alerts":         viewer(with(service.AlertFilter{}, page), with(service.AlertFilter{Project: "alpha"}, page)),
		"ErrorKinds":     viewer(with(""), with("alpha")),
		"ArchivedJobs":   viewer(lists...),
		"ExportArchive":  viewer(with(job.Filter{Project: "alpha"})),
		"Projects":       viewer(with(service.ProjectsRequest{})),
		"Audit":          viewer(with(service.AuditFilter{}, page), with(service.AuditFilter{Project: "alpha"}, page)),
		"CreateToken":    admin(with(service.Caller{Name: "new", Role: service.Operator, Project: "alpha"})),
		"Tokens":         admin(with()),
		"RevokeToken":    admin(with("vieweralpha")),
	}
}

// invoke calls a method by name. Of a watch, it returns the snapshot.
func invoke(ctx context.Context, guarded service.Service, name string, args []any) (result any, err error) {
	if name == "Watch" {
		for update, err := range guarded.Watch(ctx, args[0].(service.WatchRequest)) {
			return update, err
		}
	}
	in := []reflect.Value{reflect.ValueOf(ctx)}
	for _, arg := range args {
		in = append(in, reflect.ValueOf(arg))
	}
	out := reflect.ValueOf(guarded).MethodByName(name).Call(in)
	err, _ = reflect.TypeAssert[error](out[len(out)-1])
	return out[0].Interface(), err
}

// stateOfAlpha is all that a caller could change.
func stateOfAlpha(t *testing.T, server *apitest.Server) string {
	jobs, err := server.App.Jobs(server.Context, job.Filter{Project: "alpha"}, service.Page{})
	apitest.Check(t, err)
	var state []any
	for _, each := range jobs.Items {
		state = append(state, each.ID, each.State, each.Attempts)
	}
	queues, err := server.App.Queues(server.Context, "alpha")
	apitest.Check(t, err)
	audit, err := server.App.Audit(server.Context, service.AuditFilter{Project: "alpha"}, service.Page{})
	apitest.Check(t, err)
	tokens, err := server.App.Tokens(server.Context)
	apitest.Check(t, err)
	return asJSON(t, append(state, queues[0].Settings, queues[0].Paused, audit, tokens))
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	apitest.Check(t, err)
	return string(text)
}

func TestEveryMethodIsGuarded(t *testing.T) {
	server := apitest.Start(t)
	guarded, table := access.Guard(server.App), methods(t, server)
	before := stateOfAlpha(t, server)
	as := func(role service.Role, project string) context.Context {
		return service.WithCaller(server.Context, service.Caller{Name: "tester", Role: role, Project: project})
	}
	below := map[service.Role]service.Role{service.Viewer: "", service.Operator: service.Viewer, service.Admin: service.Operator}

	for declared := range reflect.TypeFor[service.Service]().Methods() {
		name, method := declared.Name, table[declared.Name]
		if len(method.calls) == 0 {
			t.Errorf("%s is not in the table", name)
		}
		for i, args := range method.calls {
			if _, err := invoke(as(below[method.role], ""), guarded, name, args); problem.KindOf(err) != problem.Forbidden {
				t.Errorf("%s #%d with too low a role: %v", name, i, err)
			}
			// Whatever beta's highest role is shown must be nothing, or plainly beta's.
			result, err := invoke(as(service.Admin, "beta"), guarded, name, args)
			if shown := asJSON(t, result); strings.Contains(shown, "alpha") || err == nil && !isEmptyOrBetas(result) {
				t.Errorf("%s #%d shows another project %s", name, i, shown)
			}
		}
	}
	if after := stateOfAlpha(t, server); after != before {
		t.Errorf("alpha changed\nfrom %s\n  to %s", before, after)
	}

	for name, method := range table {
		// An earlier call may have reset it.
		_, err := server.App.SetSchedule(server.Context, table["SetSchedule"].calls[0][0].(service.ScheduleChange))
		apitest.Check(t, err)
		project := "alpha"
		if method.role == service.Admin {
			project = ""
		}
		_, err = invoke(as(method.role, project), guarded, name, method.calls[0])
		if kind := problem.KindOf(err); kind == problem.Forbidden || kind == problem.NotFound {
			t.Errorf("%s is refused to its own project: %v", name, err)
		}
	}
}

func isEmptyOrBetas(result any) bool {
	switch result := result.(type) {
	case []service.Schedule, []service.ErrorKind:
		return reflect.ValueOf(result).Len() == 0
	case service.List[job.Alert]:
		return len(result.Items) == 0
	case service.List[job.Job], service.List[job.Batch], service.List[service.AuditEntry], *service.Update, []service.Queue, []service.Project:
		return true // Each item names its project.
	case service.Figures, service.Sheet:
		return true // So does each series, and each part.
	case job.Cancellation:
		return result == job.Cancellation{}
	case job.Revival:
		return result.Retried+result.CleaningUp == 0
	default:
		return false
	}
}

func TestScopeNeverTurnsAnEmptySelectionIntoAWholeProject(t *testing.T) {
	server := apitest.Start(t)
	server.Submit("alpha", "echo", apitest.Later())
	ctx := service.WithCaller(server.Context, service.Caller{Role: service.Operator, Project: "alpha"})
	if done, err := access.Guard(server.App).Cancel(ctx, service.Selection{}); problem.KindOf(err) != problem.Invalid {
		t.Errorf("Cancel = %+v, %v", done, err)
	}
}
