package client_test

import (
	"iter"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

func TestFollowersMissNoEndingWhileTheServerIsAway(t *testing.T) {
	server := apitest.Start(t)
	ctx, remote := server.Context, client.New(server.URL, apitest.AdminToken)
	held, finish := server.Hold("alpha")
	next, stop := iter.Pull2(remote.Watch(ctx, service.WatchRequest{}))
	defer stop()
	_, err, _ := next()
	apitest.Check(t, err)

	server.Leave()
	waited, logged := make(chan error, 1), make(chan error, 1)
	go func() { waited <- errOf(remote.Wait(ctx, held.ID)) }()
	go func() { logged <- errOf(remote.Log(ctx, held.ID, 0)) }()
	finish()
	server.Return()

	apitest.Check(t, <-waited)
	apitest.Check(t, <-logged)
	for seen := false; !seen; {
		update, err, open := next()
		if err != nil || !open {
			t.Fatalf("the watch ended before the job was seen to: %v", err)
		}
		seen = slices.ContainsFunc(update.Jobs, func(j job.Job) bool { return j.ID == held.ID && j.State == job.Succeeded })
	}
}

func TestWrongAddressesAndTokensFailAtOnce(t *testing.T) {
	server, gone := apitest.Start(t), httptest.NewServer(nil)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer proxy.Close()
	gone.Close()
	for name, row := range map[string]struct {
		remote *client.Client
		kind   problem.Kind
		says   string
	}{
		"no server":       {client.New(gone.URL, "x"), problem.Unavailable, "cannot reach the server at " + gone.URL},
		"a proxy alone":   {client.New(proxy.URL, "x"), problem.Unavailable, "502"},
		"no token":        {client.New(server.Address(), ""), problem.Unauthorized, "ECLUSE_TOKEN"},
		"not a right one": {client.New(server.URL+"/", "wrong\r\n"), problem.Unauthorized, "token"},
	} {
		errs := []error{errOf(row.remote.Job(server.Context, 1)), errOf(row.remote.Wait(server.Context, 1))}
		for _, err := range row.remote.Watch(server.Context, service.WatchRequest{}) {
			errs = append(errs, err)
		}
		for _, err := range errs {
			if len(errs) != 3 || problem.KindOf(err) != row.kind || !strings.Contains(err.Error(), row.says) {
				t.Errorf("%s: %v", name, errs)
			}
		}
	}
}
