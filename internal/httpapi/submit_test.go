package httpapi_test

import (
	"net"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/job"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestSubmit(t *testing.T) {
	const (
		exact = `{"z":12345678901234567890123,"a":1.10,"big":1e999,"s":"<é>\u00e9 & [\""}`
		post  = "POST " + echoJobs
		wait  = post + "?wait=1m"
	)
	done := has(`"state":"succeeded"`, `"result":7`)
	runScenarios(t, apitest.Start(t), []scenario{
		{name: "a job", request: post, body: `{"input": 1}`, status: 200, contains: has(`"id":"j`, `"project":"alpha"`, `"trigger":"submit"`)},
		{name: "no body", request: post, status: 200},
		{name: "the input is kept exactly", request: wait, body: `{"input":` + exact + `}`, status: 200, contains: has(`"result":`+exact, `"input":`+exact)},
		{name: "as curl -d sends it", request: wait, body: `{"input":7}`, header: map[string]string{"Content-Type": "application/x-www-form-urlencoded"}, status: 200, contains: done},
		{name: "a BOM and CRLF", request: wait, body: "\ufeff{\r\n\"input\": 7\r\n}\r\n\r\n", status: 200, contains: done},
		{name: "UTF-16", request: wait, body: "\xff\xfe" + strings.Join(strings.Split(`{"input":7}`, ""), "\x00") + "\x00", status: 200, contains: done},
		{name: "deep, within the limit", request: post, body: `{"input":` + nested(900) + `}`, status: 200},
		{name: "a failure is an answer", request: "POST /api/v1/projects/alpha/hooks/fail/jobs?wait=1m", status: 200, contains: has(`"state":"failed"`)},
		{name: "a wait that runs out", request: post + "?wait=10ms", body: `{"input":7,"run_at":"2100-01-01T00:00:00Z"}`, status: 200, contains: has(`"state":"queued"`, `"input":7`)},
		{name: "an hour of one digit", request: post, body: `{"run_at":"2020-01-31T9:00:00Z"}`, status: 200},
		{name: "an input that only its hook can judge", request: post, body: `{"Input":{"a":"\udce9","a":"<b>"}}`, status: 200, contains: has(`{"a":"\udce9","a":"<b>"}`)},
		{name: "a batch", request: "POST " + echoBatches, body: "\ufeff{\"jobs\": [{\"input\": 1},\r\n{}]}\r\n", status: 200, contains: has(`"id":"b`, `"total":2`)},
	})
}

func TestRefusedSubmitsQueueNothing(t *testing.T) {
	const one, many = "POST " + echoJobs, "POST " + echoBatches
	large := func(size int) string { return `{"input":"` + strings.Repeat("x", size) + `"}` }
	thousands := `{"jobs":[` + strings.Repeat(`{"input":1},`, 5000)
	server := apitest.Start(t)
	runScenarios(t, server, []scenario{
		{name: "malformed", request: one, body: `{"input":`, status: 400},
		{name: "two values", request: one, body: `{"input":1} {"input":2}`, status: 400},
		{name: "not UTF-8", request: one, body: "{\"input\":\"caf\xe9\"}", status: 400, contains: has("UTF-8")},
		{name: "not an object", request: one, body: `[1]`, status: 422, contains: has("expected a JSON object")},
		{name: "a bare input", request: one, body: `{"page":1}`, status: 422, contains: has(`"location":"page"`, "goes under")},
		{name: "a wrong type", request: one, body: `{"priority":"high"}`, status: 422, contains: has(`"location":"priority"`, "whole number")},
		{name: "a fraction", request: one, body: `{"priority":1.5}`, status: 422, contains: has("priority: expected a whole number, got 1.5")},
		{name: "a number for a time", request: one, body: `{"run_at":17}`, status: 422, contains: has("run_at: expected a string, got number")},
		{name: "a day that does not exist", request: one, body: `{"run_at":"2027-02-30T09:00:00Z"}`, status: 422, contains: has("write it like")},
		{name: "out of range", request: one, body: `{"priority":5000}`, status: 422, contains: has(`"location":"priority"`)},
		{name: "a bad time", request: one, body: `{"run_at":"tomorrow"}`, status: 422, contains: has("tomorrow", "write it like")},
		{name: "too deep", request: one, body: `{"input":` + nested(1001) + `}`, status: 422, contains: has("levels deep")},
		{name: "too large an input", request: one, body: large(job.MaxInputBytes), status: 413},
		{name: "a wait without its unit", request: one + "?wait=30", status: 422, contains: has(`"location":"wait"`, "30s")},
		{name: "too long a wait", request: one + "?wait=1h", status: 422},
		{name: "a misspelt parameter", request: one + "?wiat=30s", status: 422, contains: has("wiat")},
		{name: "no such hook", request: "POST /api/v1/projects/alpha/hooks/ecko/jobs", status: 404, contains: has("ecko")},
		{name: "no such project", request: "POST /api/v1/projects/gamma/hooks/echo/jobs", status: 404},
		{name: "no project among several", request: "POST /api/v1/projects/-/hooks/echo/jobs", status: 422},

		{name: "batch: no body", request: many, status: 422, contains: has(`"location":"jobs"`)},
		{name: "batch: a bare array", request: many, body: `[{"input":1}]`, status: 422},
		{name: "batch: never closed", request: many, body: `{"jobs":[{"input":1}]`, status: 400},
		{name: "batch: cut after a job", request: many, body: `{"jobs":[{"input":1}`, status: 400},
		{name: "batch: a field after the jobs", request: many, body: `{"jobs":[{"input":1}],"dry_run":true}`, status: 422},
		{name: "batch: a second batch", request: many, body: `{"jobs":[{}]}{"jobs":[{}]}`, status: 422},
		{name: "batch: the last job is malformed", request: many, body: thousands + `{"input":}]}`, status: 400, contains: has("job 5001")},
		{name: "batch: the last job has a typo", request: many, body: thousands + `{"inptu":1}]}`, status: 422, contains: has("job 5001")},
		{name: "batch: the last job is out of range", request: many, body: thousands + `{"priority":5000}]}`, status: 422},
		{name: "batch: one job is too large", request: many, body: thousands + large(2*job.MaxInputBytes+100<<10) + `]}`, status: 413},
	})

	cut := begin(t, server, many, apitest.AdminToken, len(thousands)+100, thousands)
	apitest.Check(t, cut.(*net.TCPConn).CloseWrite())
	scenario{status: 400, contains: has("cut short")}.check(t, answerOn(t, cut))

	if n := server.Count(""); n != 0 {
		t.Errorf("%d jobs were queued", n)
	}
}

func TestIdempotencyKey(t *testing.T) {
	server := apitest.Start(t)
	submit := func(key string) job.ID {
		s := scenario{request: "POST " + echoJobs + "?wait=1m", body: `{"input":7}`, header: map[string]string{"Idempotency-Key": key}, status: 200, contains: has(`"result":7`)}
		return decode[job.Job](t, s.run(t, server)).ID
	}
	if first := submit("a"); submit("a") != first || submit("b") == first || server.Count("alpha") != 2 {
		t.Error("want one job for each key")
	}
}

func TestIdempotencyKeyOfABatch(t *testing.T) {
	server := apitest.Start(t)
	submit := func(key, last string, status int) scenario {
		return scenario{
			request: "POST /api/v1/projects/alpha/hooks/echo/batches", header: map[string]string{"Idempotency-Key": key},
			body: `{"jobs":[{"input":1},{"input":` + last + `}]}`, status: status,
		}
	}
	idOf := func(key string) job.BatchID { return decode[job.Batch](t, submit(key, "2", 200).run(t, server)).ID }
	first := idOf("a")
	submit("a", "3", 409).run(t, server)
	if idOf("a") != first || idOf("b") == first || server.Count("alpha") != 4 {
		t.Error("want one batch for each key")
	}
}
