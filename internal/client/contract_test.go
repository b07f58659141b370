package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// TestContract holds the application and the client to the same behaviour.
func TestContract(t *testing.T) {
	clauses := map[string]func(context.Context, *testing.T, service.Service){
		"submit and wait": submitAndWait, "batches": batches, "lists": lists, "files": files,
		"cancel and retry": cancelAndRetry, "queues": queues, "tokens": tokens, "watch": watch, "refusals": refusals,
	}
	for name, clause := range clauses {
		t.Run(name+"/direct", func(t *testing.T) {
			server := apitest.Start(t)
			clause(server.Context, t, server.App)
		})
		t.Run(name+"/over HTTP", func(t *testing.T) {
			server := apitest.Start(t)
			clause(server.Context, t, client.New(server.URL, apitest.AdminToken))
		})
	}
}

// must panics on an error, which fails the test with its line.

func errOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func inAlpha(hook string, options job.Options) service.JobRequest {
	return service.JobRequest{Project: "alpha", Hook: hook, Options: options}
}

func finish(ctx context.Context, s service.Service, hook string) job.Job {
	return must.Get(s.Wait(ctx, must.Get(s.Submit(ctx, inAlpha(hook, job.Options{}))).ID))
}

func submitAndWait(ctx context.Context, t *testing.T, s service.Service) {
	const input = `{"z":9007199254740993,"a":"<é> &"}`
	request := inAlpha("echo", job.Options{Input: json.RawMessage(input), Key: "k", Priority: 3})
	request.IdempotencyKey = "commande n° 1"
	submitted := must.Get(s.Submit(ctx, request))
	equal(t, "a repeat", must.Get(s.Submit(ctx, request)).ID, submitted.ID)
	ended := must.Get(s.Wait(ctx, submitted.ID))
	equal(t, "the ending", []any{ended.State, string(ended.Result), ended.Key, ended.Priority}, []any{job.Succeeded, input, "k", 3})
	equal(t, "read again", must.Get(s.Job(ctx, submitted.ID)).Result, ended.Result)
	equal(t, "a test run", must.Get(s.Run(ctx, service.RunRequest{Project: "alpha", Hook: "echo"})).Trigger, job.TriggerRun)

	parked := must.Get(s.Submit(ctx, inAlpha("echo", apitest.Later())))
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	if _, err := s.Wait(brief, parked.ID); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a wait that runs out: %v", err)
	}
}

func batches(ctx context.Context, t *testing.T, s service.Service) {
	broken := errors.New("line 2 is broken")
	_, err := s.SubmitBatch(ctx, service.BatchRequest{Project: "alpha", Hook: "echo", Jobs: func(yield func(job.Options, error) bool) {
		_ = yield(job.Options{}, nil) && yield(job.Options{}, broken)
	}})
	if !errors.Is(err, broken) {
		t.Errorf("a source that fails: %v", err)
	}
	equal(t, "jobs after that", len(must.Get(s.Jobs(ctx, job.Filter{}, service.Page{})).Items), 0)

	batch := must.Get(s.SubmitBatch(ctx, service.BatchRequest{Project: "alpha", Hook: "echo", Jobs: apitest.Repeat(3, apitest.Later())}))
	equal(t, "the batch", must.Get(s.Batch(ctx, batch.ID)).Tally, job.Tally{Total: 3, Queued: 3})
	equal(t, "resumed", must.Get(s.Resume(ctx, batch.ID)).ID, batch.ID)
	equal(t, "its jobs", len(must.Get(s.Jobs(ctx, job.Filter{Batch: batch.ID}, service.Page{})).Items), 3)
	equal(t, "alpha's batches", len(must.Get(s.Batches(ctx, job.Filter{Project: "alpha"}, service.Page{})).Items), 1)
	equal(t, "beta's batches", len(must.Get(s.Batches(ctx, job.Filter{Project: "beta"}, service.Page{})).Items), 0)
}

func lists(ctx context.Context, t *testing.T, s service.Service) {
	a, b, c := finish(ctx, s, "echo").ID, finish(ctx, s, "fail").ID, must.Get(s.Submit(ctx, inAlpha("echo", apitest.Later()))).ID
	east := time.FixedZone("", 2*60*60)
	for name, row := range map[string]struct {
		filter job.Filter
		want   []job.ID
	}{
		"all":     {job.Filter{}, []job.ID{c, b, a}},
		"ids":     {job.Filter{IDs: []job.ID{a, c}}, []job.ID{c, a}},
		"project": {job.Filter{Project: "beta"}, nil},
		"hook":    {job.Filter{Hook: "fail"}, []job.ID{b}},
		"trigger": {job.Filter{Trigger: job.TriggerPush}, nil},
		"states":  {job.Filter{States: []job.State{job.Queued, job.Failed}}, []job.ID{c, b}},
		"partial": {job.Filter{Partial: true}, []job.ID{b}},
		"period":  {job.Filter{Since: b.Created().In(east), Until: c.Created()}, []job.ID{b}},
	} {
		var got []job.ID
		for page := (service.Page{Limit: 2}); ; {
			list := must.Get(s.Jobs(ctx, row.filter, page))
			for _, found := range list.Items {
				got = append(got, found.ID)
			}
			if page.Cursor = list.Next; page.Cursor == "" {
				break
			}
		}
		equal(t, name, got, row.want)
	}
	equal(t, "projects", len(must.Get(s.Projects(ctx, service.ProjectsRequest{}))), 2)
	equal(t, "hooks of a brief project", len(must.Get(s.Projects(ctx, service.ProjectsRequest{Brief: true}))[0].Hooks), 0)
}

func files(ctx context.Context, t *testing.T, s service.Service) {
	id := finish(ctx, s, "files").ID
	equal(t, "the log", must.Get(s.Log(ctx, id, 1)), service.LogPart{Data: []byte("af\xe9 <b>\n"), Complete: true})
	detail := must.Get(s.Detail(ctx, id))
	equal(t, "artifacts", detail.Artifacts, []job.Artifact{{Name: "site/é 1%.html", Size: 25}})
	equal(t, "tries", len(detail.Tries), 1)
	content := must.Get(s.Artifact(ctx, id, detail.Artifacts[0].Name))
	defer content.Close()
	equal(t, "the artifact", string(must.Get(io.ReadAll(content))), "<script>alert(1)</script>")
	equal(t, "another artifact", problem.KindOf(errOf(s.Artifact(ctx, id, "none"))), problem.NotFound)
}

func cancelAndRetry(ctx context.Context, t *testing.T, s service.Service) {
	failed, parked := finish(ctx, s, "fail"), must.Get(s.Submit(ctx, inAlpha("echo", apitest.Later())))
	selection := service.Selection{IDs: []job.ID{failed.ID, parked.ID}, DryRun: true, Reason: "a mistake"}
	equal(t, "a dry run", must.Get(s.Cancel(ctx, selection)), job.Cancellation{Removed: 1, Finished: 1})
	selection.DryRun = false
	equal(t, "the cancel", must.Get(s.Cancel(ctx, selection)), job.Cancellation{Removed: 1, Finished: 1})
	equal(t, "its waiter", must.Get(s.Wait(ctx, parked.ID)).State, job.Cancelled)
	entry := must.Get(s.Audit(ctx, service.AuditFilter{Project: "alpha"}, service.Page{Limit: 1})).Items[0]
	equal(t, "the audit", []string{entry.By, entry.Reason}, []string{"admin", "a mistake"})
	equal(t, "the retry", must.Get(s.Retry(ctx, service.Selection{Hook: "fail"})).Jobs, []job.ID{failed.ID})
}

func queues(ctx context.Context, t *testing.T, s service.Service) {
	concurrency := func(queue service.Queue) string {
		return queue.Settings[slices.IndexFunc(queue.Settings, func(s service.QueueSetting) bool { return s.Name == gate.SettingConcurrency })].Value
	}
	change := service.QueueChange{Project: "alpha", Queue: "default", Reason: "an outage"}
	equal(t, "paused", must.Get(s.PauseQueue(ctx, change)).Paused.Reason, "an outage")
	equal(t, "resumed", must.Get(s.ResumeQueue(ctx, change)).Paused, nil)
	set := change
	set.Settings = map[gate.Setting]string{gate.SettingConcurrency: "2"}
	equal(t, "set", concurrency(must.Get(s.SetQueue(ctx, set))), "2")
	equal(t, "another project's", concurrency(must.Get(s.Queues(ctx, "beta"))[0]), "16")
	equal(t, "reset", concurrency(must.Get(s.ResetQueue(ctx, change))), "16")
}

func tokens(ctx context.Context, t *testing.T, s service.Service) {
	caller := service.Caller{Name: "ci", Role: service.Operator, Project: "alpha"}
	created, listed := must.Get(s.CreateToken(ctx, caller)), must.Get(s.Tokens(ctx))
	if created.Secret == "" || len(listed) != 1 || listed[0].Caller != caller || listed[0].Secret != "" {
		t.Errorf("created %+v, listed %+v", created, listed)
	}
	equal(t, "the same name", problem.KindOf(errOf(s.CreateToken(ctx, caller))), problem.Conflict)
	apitest.Check(t, s.RevokeToken(ctx, "ci"))
	equal(t, "revoked twice", problem.KindOf(s.RevokeToken(ctx, "ci")), problem.NotFound)
}

func watch(ctx context.Context, t *testing.T, s service.Service) {
	batch := must.Get(s.SubmitBatch(ctx, service.BatchRequest{Project: "alpha", Hook: "echo", Jobs: apitest.Repeat(2, apitest.Later())}))
	for update, err := range s.Watch(ctx, service.WatchRequest{Batches: []job.BatchID{batch.ID}, Only: true}) {
		apitest.Check(t, err)
		if update.Type == "snapshot" {
			equal(t, "the snapshot", update.Batches[0].State, job.Queued)
			must.Get(s.Cancel(ctx, service.Selection{Batch: batch.ID}))
		} else if len(update.Batches) > 0 && update.Batches[0].State == job.Cancelled {
			return
		}
	}
	t.Error("the watch missed the ending")
}

func refusals(ctx context.Context, t *testing.T, s service.Service) {
	var watchErr error
	for _, watchErr = range s.Watch(ctx, service.WatchRequest{Jobs: slices.Repeat([]job.ID{1}, service.MaxFollowed+1)}) {
		break
	}
	tooLarge := json.RawMessage(`"` + string(slices.Repeat([]byte("x"), job.MaxInputBytes)) + `"`)
	for name, row := range map[string]struct {
		err   error
		kind  problem.Kind
		field string
	}{
		"no such job":       {errOf(s.Job(ctx, 1)), problem.NotFound, ""},
		"waiting for it":    {errOf(s.Wait(ctx, 1)), problem.NotFound, ""},
		"no such batch":     {errOf(s.Batch(ctx, 1)), problem.NotFound, ""},
		"no such hook":      {errOf(s.Submit(ctx, inAlpha("a/b?c", job.Options{}))), problem.NotFound, ""},
		"no such queue":     {errOf(s.PauseQueue(ctx, service.QueueChange{Project: "alpha", Queue: "none"})), problem.NotFound, ""},
		"which project":     {errOf(s.Submit(ctx, service.JobRequest{Hook: "echo"})), problem.Invalid, ""},
		"a bad priority":    {errOf(s.Submit(ctx, inAlpha("echo", job.Options{Priority: 5000}))), problem.Invalid, "priority"},
		"a bad input":       {errOf(s.Submit(ctx, inAlpha("echo", job.Options{Input: json.RawMessage("{")}))), problem.Invalid, "input"},
		"a large input":     {errOf(s.Submit(ctx, inAlpha("echo", job.Options{Input: tooLarge}))), problem.TooLarge, ""},
		"no selector":       {errOf(s.Cancel(ctx, service.Selection{})), problem.Invalid, ""},
		"a bad backfill":    {errOf(s.Backfill(ctx, service.BackfillRequest{Project: "alpha", Since: "yesterdy"})), problem.Invalid, ""},
		"too much to watch": {watchErr, problem.TooLarge, ""},
	} {
		got, ok := errors.AsType[*problem.Error](row.err)
		if !ok || got.Kind != row.kind || row.field != "" && got.Field != row.field {
			t.Errorf("%s: %+v (%s), want %s in %q", name, row.err, problem.KindOf(row.err), row.kind, row.field)
		}
	}
}
