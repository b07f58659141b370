package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/action/agent"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/gitrepo/gittest"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/model/modeltest"
	"github.com/ecluse/ecluse/retry"
)

type (
	reply = modeltest.Reply
	use   = modeltest.Use
)

func uses(tool, arguments string) reply {
	return reply{Uses: []use{{Tool: tool, Arguments: arguments}}}
}

// bench is an agent, and a job about the tip of a repo.
type bench struct {
	*testing.T
	repo     *gittest.Repo
	spec     config.Agent
	event    job.Event
	provider *modeltest.Provider
	secrets  []string
	// record is that of the last attempt.
	record jobtest.Record
}

func newBench(t *testing.T, replies ...reply) *bench {
	t.Parallel()
	b := &bench{T: t, repo: gittest.New(t), spec: config.Agent{
		Model: "wise", Prompt: "Review this.", Tools: true, ReplyLimitField: "max_completion_tokens",
		MaxTurns: 6, MaxTokens: 300_000, MaxReplyTokens: 1000, MaxDiffBytes: 4000,
	}}
	b.script(replies...)
	b.push("Add a guide", "docs/guide.md")
	return b
}

func (b *bench) script(replies ...reply) {
	b.provider = modeltest.New(b.T, modeltest.Options{Chat: modeltest.Script(replies...)})
}

func (b *bench) push(message string, paths ...string) {
	id := b.repo.Commit(message, paths...)
	b.event.Push = &job.Push{Repo: "app", After: id, Commits: []job.Commit{{ID: id, Message: message}}}
}

// attempt hands on its checkpoint, as the engine does.
func (b *bench) attempt() (string, error) {
	repo := gitrepo.New(gitrepo.Source{Name: "app", URL: b.repo.Dir})
	b.event.Attempt++
	attempt := jobtest.New(b.event)
	result, err := agent.New(&config.Project{Secrets: b.secrets}, &config.Hook{Agent: &b.spec}, agent.Options{
		At: func(context.Context, string, string) (*gitrepo.Repo, error) { return repo, nil },
		Tip: func(context.Context, string, string) (*gitrepo.Repo, string, error) {
			return repo, b.repo.Git("rev-parse", "HEAD"), nil
		},
		Client: func(string) model.Client { return b.provider.Client() },
	}).Run(b.Context(), attempt)
	if b.record = attempt.Record(); b.record.Checkpoints != nil {
		b.event.Checkpoint = json.RawMessage(b.record.Checkpoints[len(b.record.Checkpoints)-1])
	}
	return string(result), err
}

// succeed returns the last request.
func (b *bench) succeed(want string) modeltest.Conversation {
	b.Helper()
	if result, err := b.attempt(); err != nil || result != want {
		b.Fatalf("got %s, %v; want %s", result, err, want)
	}
	calls := b.provider.Calls()
	return calls[len(calls)-1].Conversation
}

func (b *bench) holds(text string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Errorf("%q is not in %q", part, text)
		}
	}
}

func TestTheAnswerIsTheResultAndAnArtifact(t *testing.T) {
	b := newBench(t, uses("read", `{"path": "docs/guide.md"}`), reply{Text: "Fine, but s3cret-value shows."})
	b.secrets, b.spec.Parameters = []string{"s3cret-value"}, map[string]json.RawMessage{"temperature": []byte("0.5")}
	last := b.succeed(`"Fine, but *** shows."`)
	b.holds(last.Said("system")[0], "Review this.", b.event.Push.After)
	b.holds(last.Said("user")[0], `"message":"Add a guide"`, "+++ b/docs/guide.md", "+Add a guide")
	b.holds(fmt.Sprint(last.Fields), "temperature:0.5", "max_completion_tokens:1000")
	b.holds(b.record.Artifacts["answer.md"], "Fine, but ***")
	b.holds(b.record.Artifacts["transcript.json"], `1\tAdd a guide`, "Fine, but ***")
	b.holds(b.record.Log, `turn 1: read {"path": "docs/guide.md"}`)
	calls, counts := b.provider.Calls(), b.record.Counts
	if !b.record.Started || b.record.Progress.Step != "turn 2" || counts["turns"] != 2 || counts["tool_calls"] != 1 ||
		counts["input_tokens"]+counts["output_tokens"] != int64(calls[0].Tokens+calls[1].Tokens) ||
		strings.Contains(fmt.Sprint(b.record), "s3cret") {
		t.Errorf("the attempt was told %+v", b.record)
	}
}

func TestAnEventWithoutARepoGetsNoTools(t *testing.T) {
	b := newBench(t, reply{Text: `{"merged": true}`})
	b.event.Origin = job.Origin{Cause: &job.Cause{Batch: &job.EndedBatch{Results: []json.RawMessage{[]byte(`"part one"`)}}}}
	last := b.succeed(`{"merged":true}`)
	if b.holds(last.Said("user")[0], `"results":["part one"]`); last.Tools != nil {
		t.Errorf("the model was offered %s", last.Tools)
	}
}

func TestALargeFileDoesNotCrowdOutTheOtherDiffs(t *testing.T) {
	b := newBench(t, reply{Text: "ok"})
	b.repo.Write("a.lock", strings.Repeat("generated é\n", 10_000))
	b.push("Mend it", "z.go")
	opening := b.succeed(`"ok"`).Said("user")[0]
	b.holds(opening, "+generated", "[cut]", "+++ b/z.go\n@@ -0,0 +1 @@\n+Mend it", "not complete")
	if _, diffs, _ := strings.Cut(opening, "\n"); len(diffs) < 3900 || len(diffs) > 4050 {
		t.Errorf("the diffs have %d bytes, for a cap of 4000", len(diffs))
	}
}

func TestALaterAttemptRepeatsNoPaidTurn(t *testing.T) {
	b := newBench(t)
	b.event.Push, b.spec.Repo = nil, "app"
	b.provider = modeltest.New(t, modeltest.Options{
		Chat: modeltest.Script(uses("list", ""), uses("read", `{"path": "docs/guide.md"}`), reply{Text: "done"}),
		Before: func(n int, w http.ResponseWriter, _ *http.Request) bool {
			return n == 3 && modeltest.Fail(w, http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached.")
		},
	})
	if _, err := b.attempt(); err == nil || retry.Judge(err).Verdict != retry.VerdictTransient {
		t.Fatalf("the first attempt gave %v", err)
	}
	b.repo.Commit("The branch moves on", "docs/guide.md")
	b.holds(b.succeed(`"done"`).Said("tool")[1], "Add a guide")
	b.succeed(`"done"`)
	if paid := len(b.provider.Calls()); paid != 3 {
		t.Errorf("%d turns were paid for, want 3", paid)
	}
	b.spec.Prompt = "Something else."
	if b.succeed(`"done"`); len(b.provider.Calls()) != 6 {
		t.Error("the answer to another prompt was used")
	}
}

func TestEachBadReplyHasItsVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		reply   reply
		verdict retry.Verdict
		kind    string
		turns   int64
	}{
		"refusal":       {reply{Refusal: "I cannot help."}, retry.VerdictPermanent, "refusal", 1},
		"filter":        {reply{Finish: "content_filter"}, retry.VerdictPermanent, "refusal", 1},
		"cut off":       {reply{Text: "It was a", Finish: "length"}, retry.VerdictPermanent, "cut off", 1},
		"empty":         {reply{Text: " \n"}, retry.VerdictTransient, "bad reply", 1},
		"unknown tool":  {uses("write", `{"path": "a"}`), retry.VerdictPermanent, "bad tool call", 3},
		"broken JSON":   {uses("read", `{"path": "a`), retry.VerdictPermanent, "bad tool call", 3},
		"wrong type":    {uses("read", `{"path": 3}`), retry.VerdictPermanent, "bad tool call", 3},
		"no argument":   {uses("search", `{}`), retry.VerdictPermanent, "bad tool call", 3},
		"endless tools": {uses("list", `{}`), retry.VerdictPermanent, "turn limit", 6},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.reply)
			_, err := b.attempt()
			if failure := retry.Judge(err); failure == nil || failure.Verdict != c.verdict || failure.Kind != c.kind ||
				b.record.Counts["turns"] != c.turns || b.record.Artifacts["transcript.json"] == "" || b.record.Artifacts["answer.md"] != "" {
				t.Fatalf("got %#v after %v", failure, b.record.Counts)
			}
			b.script(reply{Text: "better"})
			b.succeed(`"better"`) // A retry is not stuck with the bad reply.
		})
	}
}

func TestAMistakeCanBeMended(t *testing.T) {
	b := newBench(t, uses("cat", "{}"), uses("read", "{"), uses("list", "{}"), uses("cat", "{}"), reply{Text: "done"})
	b.holds(strings.Join(b.succeed(`"done"`).Said("tool"), "\n"), `error: there is no tool "cat"`, "error: the arguments of read")
}

func TestTheCapsEndInAnAnswerWhereTheModelObeys(t *testing.T) {
	for name, limit := range map[string]func(*config.Agent){
		"turns":  func(spec *config.Agent) { spec.MaxTurns = 3 },
		"tokens": func(spec *config.Agent) { spec.MaxTurns, spec.MaxTokens = 1000, 40_000 },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.repo.Write("long.txt", strings.Repeat("a line of some length\n", 2000))
			b.push("Add a long file")
			limit(&b.spec)
			b.provider = modeltest.New(t, modeltest.Options{Chat: func(c modeltest.Conversation) reply {
				if c.ToolChoice == "none" {
					return reply{Text: "so far"}
				}
				return uses("read", `{"path": "long.txt"}`)
			}})
			b.succeed(`"so far"`)
			if counts := b.record.Counts; counts["turns"] < 3 || counts["turns"] > int64(b.spec.MaxTurns) ||
				counts["input_tokens"]+counts["output_tokens"] > int64(b.spec.MaxTokens) {
				t.Errorf("it used %v", counts)
			}
		})
	}
}

func TestAnEventAboveTheTokenCapCostsNothing(t *testing.T) {
	b := newBench(t, reply{Text: "ok"})
	b.spec.MaxTokens = 300
	if _, err := b.attempt(); err == nil || retry.Judge(err).Kind != "token limit" || len(b.provider.Calls()) > 0 {
		t.Errorf("got %v after %d calls", err, len(b.provider.Calls()))
	}
}

func TestOtherServersShapesAreUnderstood(t *testing.T) {
	b := newBench(t)
	bodies := []string{
		`<html>`, `{"error": {"message": "No route."}}`,
		`{"choices": [{"message": {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "list", "arguments": {"path": "docs"}}}]}}]}`,
		`{"choices": [{"message": {"role": "assistant", "content": [{"type": "text", "text": "in parts"}]}, "finish_reason": null}]}`,
	}
	b.provider = modeltest.New(t, modeltest.Options{Before: func(n int, w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, bodies[n-1])
		return true
	}})
	for _, want := range []string{"check the upstream's url", "No route."} {
		_, err := b.attempt()
		b.holds(fmt.Sprint(err), want)
	}
	if result, err := b.attempt(); result != `"in parts"` || b.record.Counts["input_tokens"] == 0 {
		t.Errorf("got %s, %v, with %v", result, err, b.record.Counts)
	}
	b.holds(b.record.Artifacts["transcript.json"], "guide.md (12 bytes)")
}
