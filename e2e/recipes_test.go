package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model/modeltest"
	"github.com/ecluse/ecluse/internal/service"
)

// recipe copies an example as it stands.
func recipe(t testing.TB, name string, env ...string) *harness.Project {
	p := harness.In(t, t.TempDir())
	if err := os.CopyFS(p.Dir, os.DirFS(filepath.Join("..", "examples", name))); err != nil {
		t.Fatal(err)
	}
	p.Env = env
	return p
}

func modelRecipe(t testing.TB, name string, repo *gittest.Repo, provider *modeltest.Provider, env ...string) *harness.Project {
	return recipe(t, name, append(env, "REPO_URL="+repo.Dir, "OPENAI_BASE_URL="+provider.URL, "OPENAI_API_KEY="+modeltest.Key)...)
}

func TestTheReindexRecipe(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Import("main", 150)
	repo.Git("reset", "--quiet", "--hard")
	repo.Commit("Lock the versions", "deps.lock")
	provider := modeltest.New(t, modeltest.Options{Requests: 3000, Tokens: 1_000_000, Window: time.Minute, Dimensions: 1536})
	p := modelRecipe(t, "reindex", repo, provider)
	if batch := p.Run("backfill", "--since", "all", "--max", "1", "--json").JSON[job.Batch](); batch.Counts["vectors"] != 150 {
		t.Errorf("the backfill counted %v", batch.Counts)
	}

	p.Serve()
	p.Run("push")
	best := func() string {
		p.Run("push")
		tip := repo.Git("rev-parse", "main")
		harness.Eventually(t, "the index is at the tip", func() bool {
			return indexOf(p, "reindex").Rows(t, "SELECT commit_id FROM about")[0] == tip
		})
		return p.Run("search", "reindex", "canal boats", "--json").JSON[service.SearchResult]().Matches[0].Path
	}
	repo.Commit("Canal boats are narrow", "boats.md")
	if got := best(); got != "boats.md" {
		t.Errorf("after a push the best match is %s", got)
	}
	repo.Git("reset", "--quiet", "--hard", "HEAD~")
	if got := best(); got == "boats.md" {
		t.Error("a file that a forced push dropped is still found")
	}
	if paid := len(provider.Embedded()); paid != 150+1+2 || provider.Refused() > 0 {
		t.Errorf("%d texts were paid for, with %d refusals", paid, provider.Refused())
	}
}

func TestTheDigestRecipe(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Date = time.Now().Add(-time.Minute)
	repo.Import("main", 60)
	provider := modeltest.New(t, modeltest.Options{Requests: 500, Tokens: 200_000, Window: time.Minute,
		Chat: func(c modeltest.Conversation) modeltest.Reply {
			var event job.Event
			_ = json.NewDecoder(strings.NewReader(c.Said("user")[0])).Decode(&event) // An event that is not there gives no answer.
			switch {
			case event.Cause != nil:
				return modeltest.Reply{Text: fmt.Sprintf("<!channel> Today: %s", event.Cause.Batch.Results)}
			case c.Said("tool") == nil:
				return modeltest.Reply{Uses: []modeltest.Use{{Tool: "diff", Arguments: "{}"}}}
			default:
				return modeltest.Reply{Text: fmt.Sprint(len(event.Push.Commits), " commits")}
			}
		}})
	posts := make(chan string, 10)
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var post struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&post) // A bad one has no text.
		posts <- post.Text
	}))
	defer slack.Close()

	modelRecipe(t, "digest", repo, provider, "SLACK_WEBHOOK_URL="+slack.URL).Run("run", "summarise")
	close(posts)
	var got []string
	for post := range posts {
		got = append(got, post)
	}
	if want := []string{`&lt;!channel&gt; Today: ["50 commits" "10 commits"]`}; !slices.Equal(got, want) {
		t.Errorf("the chat got %q, want %q", got, want)
	}
}
