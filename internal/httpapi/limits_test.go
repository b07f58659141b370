package httpapi_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/httpapi"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
)

const shortStall = 500 * time.Millisecond

// patient keeps the server from timing out first, so that any answer is a prompt one.
func patient(o *httpapi.Options) { o.Limits.Stall = 2 * apitest.Patience }

func eventually(t *testing.T, server *apitest.Server, s scenario) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprintf("%s gives %d", s.request, s.status), func() bool { return s.send(t, server).status == s.status })
}

func TestRefusalsDoNotWaitForTheBody(t *testing.T) {
	server := apitest.Start(t, patient)
	scenario{status: 401}.check(t, answerOn(t, begin(t, server, "POST "+echoJobs, "wrong", 100, "")))
	scenario{status: 413}.check(t, answerOn(t, begin(t, server, "POST "+echoJobs, apitest.AdminToken, 3<<20, "")))
	scenario{status: 413}.check(t, answerOn(t, begin(t, server, "POST "+echoBatches, apitest.AdminToken, 1<<30+1, "")))
}

func TestSlowSendersAreCutOff(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) { o.Limits.Stall = shortStall })
	silent := dial(t, server)
	one := begin(t, server, "POST "+echoJobs, apitest.AdminToken, 100, `{"input":`)
	many := begin(t, server, "POST "+echoBatches, apitest.AdminToken, 100, `{"jobs":[{},`)
	scenario{status: 408}.check(t, answerOn(t, one))
	scenario{status: 408}.check(t, answerOn(t, many))
	if _, err := io.ReadAll(silent); err != nil {
		t.Errorf("a connection that sends nothing stays open: %v", err)
	}
}

func TestWaitsAndMountsOutlastTheTimeouts(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) {
		o.Limits.Stall, o.Limits.Transfer = shortStall, shortStall
		o.Mounts = map[string]http.Handler{"/gateway/": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(2 * shortStall) // as in a queue
			n, err := io.Copy(io.Discard, r.Body)
			time.Sleep(2 * shortStall)
			fmt.Fprint(w, n, err, r.Context().Err())
		})}
	})
	waiter := begin(t, server, "POST "+echoJobs+"?wait=1500ms", apitest.AdminToken, 33, `{"run_at":"2100-01-01T00:00:00Z"}`)
	scenario{request: "POST /gateway/x", body: strings.Repeat("x", 5<<20), status: 200, contains: has("5242880 <nil> <nil>")}.run(t, server)
	scenario{status: 200, contains: has(`"state":"queued"`)}.check(t, answerOn(t, waiter))
}

func TestBytesInFlight(t *testing.T) {
	server := apitest.Start(t, patient, func(o *httpapi.Options) { o.Limits.BytesInFlight = 100 << 10 })
	input := `{"input":"` + strings.Repeat("x", 60<<10) + `"}`
	scenario{request: "POST " + echoJobs, body: strings.Repeat(" ", 50<<10) + input, status: 503, replyHeader: map[string]string{"Retry-After": "1"}}.run(t, server)

	// Neither what was refused nor what is only waiting counts.
	later := `{"run_at":"2100-01-01T00:00:00Z",` + input[1:]
	begin(t, server, "POST "+echoJobs+"?wait=1m", apitest.AdminToken, len(later), later)
	apitest.Eventually(t, "the waiter has its job", func() bool { return server.Count("alpha") == 1 })
	eventually(t, server, scenario{request: "POST " + echoJobs, body: later, status: 200})
}

func TestABatchMayBeLargerThanTheBytesInFlight(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) { o.Limits.BytesInFlight = 4 << 20 })
	each := `{"run_at":"2100-01-01T00:00:00Z","input":"` + strings.Repeat("x", 100<<10) + `"}`
	batch := `{"jobs":[` + strings.Repeat(each+",", 49) + each + `]}`
	scenario{request: "POST " + echoBatches, body: batch, status: 200, contains: has(`"total":50`)}.run(t, server)
}

func TestWaiters(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) { o.Limits.Waiters = 1 })
	waiter := begin(t, server, "POST "+echoJobs+"?wait=10m", apitest.AdminToken, 33, `{"run_at":"2100-01-01T00:00:00Z"}`)
	apitest.Eventually(t, "the waiter has its job", func() bool { return server.Count("alpha") == 1 })
	scenario{request: "POST " + echoJobs + "?wait=1s", status: 503}.run(t, server)
	if server.Count("alpha") != 1 {
		t.Error("a refused wait queued its job")
	}
	waiter.Close()
	eventually(t, server, scenario{request: "POST " + echoJobs + "?wait=1s", status: 200})
}

func TestConnections(t *testing.T) {
	server := apitest.Start(t, patient, func(o *httpapi.Options) { o.Limits.Connections = 1 })
	first := dial(t, server)
	scenario{status: 503}.check(t, answerOn(t, dial(t, server)))
	first.Close()
	apitest.Eventually(t, "there is room again", func() bool {
		response, err := http.Get(server.URL + "/healthz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func TestDrain(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) {
		o.Mounts = map[string]http.Handler{"/gateway/": http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}
	})
	waiter := begin(t, server, "POST "+echoJobs+"?wait=10m", apitest.AdminToken, 33, `{"run_at":"2100-01-01T00:00:00Z"}`)
	apitest.Eventually(t, "the waiter has its job", func() bool { return server.Count("alpha") == 1 })
	socket := watch(t, server, apitest.AdminToken, "")
	socket.next()

	drained := make(chan error, 1)
	go func() { drained <- server.API.Drain(server.Context) }()
	scenario{status: 200, contains: has(`"id":"j`, `"state":"queued"`)}.check(t, answerOn(t, waiter))
	socket.closesWith(503)
	apitest.Check(t, <-drained)
	runScenarios(t, server, []scenario{
		{name: "calls are refused", request: "POST " + echoJobs, status: 503, contains: has("stopping")},
		{name: "health says so", request: "GET /healthz", status: 503},
		{name: "mounts stay up", request: "GET /gateway/x", status: 200},
	})
}
