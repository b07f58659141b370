package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/prereq"
)

const providerKey = "sk-the-real-key"

// chatProvider refuses every other call, and never answers at /v1/hang.
func chatProvider(t *testing.T) (url string, hanging *atomic.Int64) {
	var calls atomic.Int64
	hanging = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Stream bool }
		_ = json.NewDecoder(r.Body).Decode(&request)
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Header.Get("Authorization") != "Bearer "+providerKey:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/v1/hang":
			hanging.Add(1)
			<-r.Context().Done()
			hanging.Add(-1)
		case calls.Add(1)%2 == 1:
			w.Header().Set("Retry-After-Ms", "10")
			w.WriteHeader(http.StatusTooManyRequests)
			fmt.Fprint(w, `{"error": {"code": "rate_limit_exceeded"}}`)
		case request.Stream:
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range []string{
				`{"choices": [{"delta": {"content": "str"}}]}`, `{"choices": [{"delta": {"content": "eamed"}}]}`,
				`{"choices": [], "usage": {"total_tokens": 30}}`, "[DONE]",
			} {
				fmt.Fprintf(w, "data: %s\n\n", event)
				w.(http.Flusher).Flush()
			}
		default:
			fmt.Fprint(w, `{"choices": [{"message": {"content": "whole"}}], "usage": {"total_tokens": 12}}`)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, hanging
}

// gatewayProject puts its hook on the gateway's own queue, which has a single slot.
func gatewayProject(t *testing.T, url, script string) *harness.Project {
	project := harness.New(t, fmt.Sprintf(`project: p
queues:
  model:
    concurrency: 1
    adaptive: false
    budget: [100000/1m]
    retry: {base: 10ms}
    upstream:
      url: %s/v1
      headers:
        Authorization: Bearer ${PROVIDER_KEY}
hooks:
  ask: {queue: model, run: ./ask.sh}
`, url))
	project.Write("ask.sh", "#!/bin/sh\n"+script+"\n")
	project.Env = append(project.Env, "PROVIDER_KEY="+providerKey)
	return project
}

const curlChat = `curl -sSN --fail -H "Authorization: Bearer $ECLUSE_JOB_TOKEN" "$ECLUSE_GATEWAY/model/chat/completions" -d `

func TestRealClientsWorkThroughTheGateway(t *testing.T) {
	t.Parallel()
	sdk, _ := filepath.Abs("testdata/sdk")
	for _, client := range []struct{ name, program, needs, script string }{
		{"curl", "curl", sdk, `echo $(` + curlChat + `'{"model": "m", "messages": []}' | grep -o whole) ` +
			`$(` + curlChat + `'{"model": "m", "messages": [], "stream": true}' | grep -oE '"(str|eamed)"' | tr -d '"\n')`},
		{"OpenAI's SDK", "node", filepath.Join(sdk, "node_modules"), "node '" + filepath.Join(sdk, "ask.mjs") + "'"},
	} {
		for _, served := range []bool{false, true} {
			t.Run(fmt.Sprint(client.name, " served ", served), func(t *testing.T) {
				t.Parallel()
				_, lacksProgram := exec.LookPath(client.program)
				if _, lacksFiles := os.Stat(client.needs); lacksProgram != nil || lacksFiles != nil {
					prereq.Missing(t, "install curl and Node.js, and run npm ci in e2e/testdata/sdk")
				}
				url, _ := chatProvider(t)
				project := gatewayProject(t, url, client.script+"\nenv >&2")
				if served {
					project.Serve()
				}
				run := project.Run("run", "ask", "--json").JSON[struct {
					Result string
					Counts job.Counts
					Jobs   []job.Job
				}]()
				const want = "whole streamed map[gateway_calls:4 gateway_throttled:2 gateway_tokens:42]"
				if got := fmt.Sprint(strings.TrimSpace(run.Result), " ", run.Counts); got != want {
					t.Errorf("got %s\nwant %s", got, want)
				}
				if log := project.Run("logs", run.Jobs[0].ID.String()).Stdout; strings.Contains(log, "PROVIDER_KEY") || strings.Contains(log, "ecj_") {
					t.Errorf("the hook saw the key, or logged its token:\n%s", log)
				}
			})
		}
	}
}

func TestAJobsCallsAndTokenEndWithIt(t *testing.T) {
	t.Parallel()
	url, hanging := chatProvider(t)
	project := gatewayProject(t, url, `echo "$ECLUSE_JOB_TOKEN" > token; sleep 600`)
	server := project.Serve()
	project.Write("inputs", "1\n")
	project.Run("submit", "ask", "inputs", "--detach")
	project.AwaitLines("token", 1)
	call := func(token, path string) int {
		request, _ := http.NewRequest(http.MethodGet, server.URL+"/gateway/p/model/"+path, nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Error(err)
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	token, stopped := project.Lines("token")[0], make(chan int)
	go func() { stopped <- call(token, "hang") }()
	harness.Eventually(t, "the call to reach the provider", func() bool { return hanging.Load() == 1 })

	project.Run("cancel", "--hook", "ask")
	if status := <-stopped; status != http.StatusServiceUnavailable {
		t.Errorf("the stopped call got %d", status)
	}
	harness.Eventually(t, "the provider to see the call end", func() bool { return hanging.Load() == 0 })
	harness.Eventually(t, "the token to be refused", func() bool { return call(token, "models") == http.StatusUnauthorized })
	if status := call(server.Token, "models"); status != http.StatusOK {
		t.Errorf("a call with an API token got %d", status)
	}
}
