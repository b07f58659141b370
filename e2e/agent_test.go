package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model/modeltest"
)

func TestAnAgentPaysForEachTurnOnceThroughRefusalsAndAKill(t *testing.T) {
	t.Parallel()
	stalled := make(chan struct{})
	list := modeltest.Reply{Uses: []modeltest.Use{{Tool: "list", Arguments: `{"path": "docs"}`}}}
	provider := modeltest.New(t, modeltest.Options{
		Chat: modeltest.Script(list, list, modeltest.Reply{Text: "Two pages."}),
		Before: func(n int, w http.ResponseWriter, r *http.Request) bool {
			switch n {
			case 2:
				w.Header().Set("Retry-After-Ms", "20")
				return modeltest.Fail(w, http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached.")
			case 3:
				return modeltest.Fail(w, http.StatusInternalServerError, "", "The server had an error.")
			case 5:
				close(stalled)
				<-r.Context().Done()
			}
			return n == 5
		},
	})
	p := harness.In(t, t.TempDir())
	p.Repo("app", 2)
	p.Write("projects/shared.yaml", fmt.Sprintf(`
project: shared
queues:
  ai:
    retry: {base: 10ms}
    adaptive: false
    upstream: {url: %q, headers: {Authorization: "Bearer ${KEY}"}}
`, provider.URL))
	p.Write("projects/docs.yaml", `
project: docs
repos: {app: ../app}
hooks:
  review:
    on: push
    retry: {base: 10ms}
    agent: {via: shared/ai, model: wise, prompt: Review this.}
`)
	p.Env = []string{"ECLUSE_CONFIG=projects", "ECLUSE_DATA=.ecluse"}
	if got := p.Start("run", "review", "--project", "docs").Wait(2); !strings.Contains(got.Stderr, "KEY is not set") {
		t.Errorf("without the upstream's key: %s", got)
	}

	p.Env = append(p.Env, "KEY="+modeltest.Key)
	server := p.Serve()
	batch := p.Run("run", "review", "--project", "docs", "--detach", "--json").JSON[job.Batch]()
	<-stalled
	server.Kill()
	server.Restart()
	p.Run("watch", batch.ID.String())

	done := p.Run("jobs", "--project", "docs", "--json").JSON[[]job.Job]()[0]
	if string(done.Result) != `"Two pages."` || done.Attempts != 2 || len(provider.Calls()) != 3 ||
		done.Counts["turns"] != 3 || done.Counts["gateway_throttled"] != 1 ||
		done.Counts["gateway_tokens"] < done.Counts["input_tokens"]+done.Counts["output_tokens"] {
		t.Errorf("after %d paid turns the job is %+v", len(provider.Calls()), done)
	}
	if shown := p.Run("show", done.ID.String()).Stdout; !strings.Contains(shown, "answer.md") || !strings.Contains(shown, "transcript.json") {
		t.Errorf("the artifacts are not in %s", shown)
	}
}
