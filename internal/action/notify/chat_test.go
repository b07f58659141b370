package notify

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/retry"
)

func notify(t *testing.T, spec config.Notify, input string) (jobtest.Record, error) {
	t.Helper()
	action, err := New(&config.Project{}, &config.Hook{Notify: &spec}, httpcall.NewClient())
	if err != nil {
		t.Fatal(err)
	}
	quoted, _ := json.Marshal(input)
	attempt := jobtest.New(job.Event{Job: 36, Project: "docs", Hook: "tell", Input: quoted})
	_, err = action.Run(t.Context(), attempt)
	return attempt.Record(), err
}

// webhook passes on the query and body of each request.
func webhook(t *testing.T) (url string, received chan string) {
	received = make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- r.URL.RawQuery + string(body)
	}))
	t.Cleanup(server.Close)
	return server.URL, received
}

func TestUsersTextPingsNobody(t *testing.T) {
	url, received := webhook(t)
	const text, input = "<!here> {{.input}}", "<!channel> @all &#64;all [a](https://example.com/a_b)"
	for want, spec := range map[string]config.Notify{
		`{"text":"<!here> &lt;!channel&gt; @all &amp;#64;all [a](https://example.com/a_b)"}`:                  {Slack: url, Text: text},
		`{"text":"docs: Message from tell\n&lt;!channel&gt; @all &amp;#64;all [a](https://example.com/a_b)"}`: {Slack: url},
		`{"text":"<!here> &lt;!channel> @` + "\u200b" + `all &amp;#64;all \\[a\\](https://example.com/a_b)"}`: {Mattermost: url, Text: text},
		`thread_id=1&wait=true{"allowed_mentions":{"parse":[]},"content":"<!here> \\<!channel> @all &#64;all \\[a\\](https://example.com/a_b)"}`: {
			Discord: url + "?thread_id=1", Text: text,
		},
	} {
		if _, err := notify(t, spec, input); err != nil {
			t.Fatal(err)
		}
		if got := <-received; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLongMessagesAreCut(t *testing.T) {
	url, received := webhook(t)
	for limit, spec := range map[int]config.Notify{4000: {Slack: url}, 2000: {Discord: url}, 16383: {Mattermost: url}} {
		if _, err := notify(t, spec, strings.Repeat("<😀", 20_000)); err != nil {
			t.Fatal(err)
		}
		var got struct{ Text, Content string }
		_ = json.Unmarshal([]byte(strings.TrimPrefix(<-received, "wait=true")), &got)
		text := got.Text + got.Content
		if units := len(utf16.Encode([]rune(text))); units > limit || units < limit-1 || !strings.HasSuffix(text, "…") {
			t.Errorf("got %d units for a limit of %d", units, limit)
		}
	}
}

func TestAnEmptyTextSendsNothing(t *testing.T) {
	url, received := webhook(t)
	if _, err := notify(t, config.Notify{Slack: url, Text: "{{if .push}}pushed{{end}}\n"}, ""); err != nil || len(received) > 0 {
		t.Errorf("got %v and %d requests", err, len(received))
	}
}

func TestARefusalKeepsTheURLSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "3")
		http.Error(w, "too many posts to "+r.URL.Path, http.StatusTooManyRequests)
	}))
	defer server.Close()
	record, err := notify(t, config.Notify{Slack: server.URL + "/services/credential"}, "hello")
	if e := retry.Judge(err); e.Verdict != retry.VerdictThrottled || e.After != 3*time.Second || strings.Contains(e.Error()+record.Log, "credential") {
		t.Errorf("got %v, with the log %q", e, record.Log)
	}
}

func TestDefaultTexts(t *testing.T) {
	at := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	about := func(cause job.Cause) job.Event { return job.Event{Cause: &cause} }
	pushed := func(push job.Push) job.Event { return job.Event{Push: &push} }
	for want, event := range map[string]job.Event{
		"Alert on queue openai\nno credit\nDetails: ecluse show j10": about(job.Cause{
			Alert: &job.Alert{Kind: "queue", Subject: "openai", State: "open", Message: "no credit", Job: 36},
		}),
		"Recovered: hook sync\nThe alert was open for 1m30s: 3 failures": about(job.Cause{
			Alert: &job.Alert{Kind: "hook", Subject: "sync", State: "cleared", Message: "3 failures", OpenedAt: at, ClearedAt: at.Add(90 * time.Second)},
		}),
		"sum finished (3 of 3 jobs succeeded, rows: 5)\nAll well.\n\n{\"n\":1}": about(job.Cause{Batch: &job.EndedBatch{
			Hook: "sum", Total: 3, Succeeded: 3, Counts: job.Counts{"rows": 5},
			Results: []json.RawMessage{[]byte(`"All well."`), []byte(`null`), []byte(`{"n": 1}`)},
		}}),
		"sync failed after 1 attempt\nexit 3\nDetails: ecluse show j10": about(job.Cause{
			Job: &job.Job{ID: 36, Hook: "sync", State: job.Failed, Attempts: 1, Error: new("exit 3")},
		}),
		"sync was cancelled\nPart of its work may have been done.\nDetails: ecluse show j10": about(job.Cause{
			Job: &job.Job{ID: 36, Hook: "sync", State: job.Cancelled, Partial: true},
		}),
		"1 commit on main in app (forced)\n0123456 Mend it (Test Author)": pushed(job.Push{
			Repo: "app", Branch: "main", Forced: true,
			Commits: []job.Commit{{ID: "0123456789", Message: "Mend it\n\nWhy.", Author: job.Author{Name: "Test Author"}}},
		}),
		"New tag v1 in app\n": pushed(job.Push{Repo: "app", Tag: "v1"}),
		"Scheduled run of tell\nFrom 4 Jan 2027 09:00 UTC to 4 Jan 2027 10:00 UTC": {
			Trigger: job.TriggerSchedule, Origin: job.Origin{Window: &job.Window{From: at, To: at.Add(time.Hour)}},
		},
	} {
		event.Project, event.Hook = "docs", "tell"
		if got := describe(event); got.headline+"\n"+got.detail != "docs: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
