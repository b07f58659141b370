package httpapi_test

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/httpapi"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/service"
)

func TestRoutes(t *testing.T) {
	server := apitest.Start(t)
	files := "GET /api/v1/jobs/" + server.Finish("alpha", "files").ID.String()
	failed := server.Finish("alpha", "fail").ID.String()
	const sandbox = "default-src 'none'; sandbox"
	runScenarios(t, server, []scenario{
		{name: "a job", request: files, status: 200, contains: has(`"state":"succeeded"`, `"error":null`), replyHeader: map[string]string{"Cache-Control": "no-store"}},
		{name: "no such job", request: "GET /api/v1/jobs/j1", status: 404},
		{name: "not an id", request: "GET /api/v1/jobs/17", status: 404, contains: has("is not a job id")},
		{name: "states with commas", request: "GET /api/v1/jobs?state=queued,FAILED", status: 200, contains: has(failed)},
		{name: "states repeated", request: "GET /api/v1/jobs?state=queued&state=failed", status: 200, contains: has(failed)},
		{name: "an empty list", request: "GET /api/v1/batches", status: 200, contains: has(`{"items":[]}`)},
		{name: "no such state", request: "GET /api/v1/jobs?state=done", status: 422, contains: has(`"location":"states"`, "succeeded")},
		{name: "no such trigger", request: "GET /api/v1/jobs?trigger=cron", status: 422, contains: has(`"detail":"query.trigger`)},
		{name: "a bad time", request: "GET /api/v1/jobs?since=7d", status: 422, contains: has("write it like")},
		{name: "a bad cursor", request: "GET /api/v1/jobs?cursor=%00x", status: 422},
		{name: "a cancel with no selector", request: "POST /api/v1/jobs/cancel", status: 422},
		{name: "a cancel with a typo", request: "POST /api/v1/jobs/cancel", body: `{"project":"alpha","dryrun":true}`, status: 422},
		{name: "a cancel with no such state", request: "POST /api/v1/jobs/cancel", body: `{"states":["qeued"]}`, status: 422},
		{name: "a cancel with a number for an id", request: "POST /api/v1/jobs/cancel", body: `{"ids":[17]}`, status: 422, contains: has("expected a string")},
		{
			name: "a log", request: files + "/log?offset=3", status: 200, contains: has("\xe9 <b>\n"),
			replyHeader: map[string]string{"Content-Type": "text/plain; charset=utf-8", "X-Content-Type-Options": "nosniff", "Ecluse-Log-Complete": "true"},
		},
		{name: "a negative offset", request: files + "/log?offset=-1", status: 422},
		{
			name: "an artifact cannot run", request: files + "/artifacts/site/" + url.PathEscape("é 1%.html"), status: 200, contains: has("<script>"),
			replyHeader: map[string]string{
				"Content-Type": "application/octet-stream", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": sandbox,
				"Content-Disposition": "attachment; filename*=utf-8''%C3%A9%201%25.html",
			},
		},
		{name: "an artifact outside its job", request: files + "/artifacts/" + url.PathEscape("../../../alpha.yaml"), status: 404},
		{name: "no such route", request: "GET /api/v1/job", status: 404},
		{name: "no such page", request: "GET /favicon.ico", status: 404},
		{name: "no such method", request: "GET " + echoJobs, status: 405, replyHeader: map[string]string{"Allow": "POST"}},
		{name: "no such method outside the API", request: "POST /healthz", status: 405},
		{name: "the socket without an upgrade", request: "GET /api/v1/events", status: 426},
	})
}

func TestTokens(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) { o.Metrics = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}) })
	viewer, scoped := bearer(server.Token(service.Viewer, "")), bearer(server.Token(service.Operator, "beta"))
	const whoami = "GET /api/v1/whoami"
	runScenarios(t, server, []scenario{
		{name: "the admin", request: whoami, status: 200, contains: has(`{"name":"admin","role":"admin"}`)},
		{name: "a stored token", request: whoami, header: scoped, status: 200, contains: has(`"role":"operator","project":"beta"`)},
		{name: "the scheme in lower case", request: whoami, header: map[string]string{"Authorization": "bearer  " + apitest.AdminToken}, status: 200},
		{name: "none", request: whoami, header: bearer(""), status: 401, replyHeader: map[string]string{"WWW-Authenticate": `Bearer realm="ecluse"`}},
		{name: "a wrong one", request: whoami, header: bearer("wrong"), status: 401},
		{name: "in the URL", request: whoami + "?token=" + url.QueryEscape(apitest.AdminToken), header: bearer(""), status: 401},
		{
			name: "a preflight", request: "OPTIONS " + echoJobs, status: 401,
			header: map[string]string{"Authorization": "", "Origin": "https://example.com", "Access-Control-Request-Method": "POST"},
		},
		{name: "a viewer submits", request: "POST " + echoJobs, header: viewer, status: 403},
		{name: "another project", request: "POST " + echoJobs, header: scoped, status: 403},
		{name: "the only project of a token", request: "POST /api/v1/projects/-/hooks/echo/jobs", header: scoped, status: 200, contains: has(`"project":"beta"`)},
		{name: "a second admin name", request: "POST /api/v1/tokens", body: `{"name":"admin","role":"viewer"}`, status: 422},
		{name: "health needs none", request: "GET /healthz", header: bearer(""), status: 200},
		{name: "metrics need one", request: "GET /metrics", header: bearer(""), status: 401},
		{name: "metrics for a viewer", request: "GET /metrics", header: viewer, status: 200},
		{name: "metrics hold every project", request: "GET /metrics", header: scoped, status: 403},
		{name: "revoke", request: "DELETE /api/v1/tokens/viewer", status: 204},
		{name: "revoked", request: whoami, header: viewer, status: 401},
	})
}

func TestOpenAPI(t *testing.T) {
	type schema struct {
		Type any
		Enum []string
	}
	type document struct {
		Paths      map[string]map[string]struct{ RequestBody any }
		Components struct {
			Schemas map[string]struct{ Properties map[string]schema }
		}
	}
	server := apitest.Start(t)
	described := decode[document](t, scenario{request: "GET /openapi.json", header: bearer(""), status: 200}.run(t, server))

	fields := described.Components.Schemas["Job"].Properties
	if input, listed := fields["input"]; !listed || input.Type != nil || fields["id"].Type != "string" || len(fields["state"].Enum) != 6 {
		t.Errorf("Job is described as %+v", fields)
	}
	for _, path := range []string{"jobs", "batches"} {
		if described.Paths["/api/v1/projects/{project}/hooks/{hook}/"+path]["post"].RequestBody == nil {
			t.Errorf("the body for %s is not described", path)
		}
	}
	for path, operations := range described.Paths {
		for method := range operations {
			request := strings.ToUpper(method) + " " + regexp.MustCompile(`{\w+}`).ReplaceAllString(path, "x")
			scenario{request: request, header: bearer("wrong"), status: 401}.run(t, server)
		}
	}
}

func TestFaultsAreNotShown(t *testing.T) {
	server := apitest.Start(t, func(o *httpapi.Options) { o.Healthy = func() error { return errors.New("secret") } })
	if got := (scenario{request: "GET /healthz", status: 503}).run(t, server); strings.Contains(got.body, "secret") {
		t.Errorf("/healthz shows its cause to anyone: %s", got.body)
	}
}
