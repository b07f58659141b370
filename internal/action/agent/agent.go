// Package agent is the agent action: a model is given a prompt, the event and
// read-only tools over one commit, and its answer is the result.
//
// Only the model's replies are checkpointed. The tools give the same results at
// the same commit, so a later attempt plays the replies again at no cost.
package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ecluse/ecluse/internal/action/result"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/secret"
)

// Options are what an agent needs from the process.
type Options struct {
	// At opens a repo in which a commit can be read.
	At func(ctx context.Context, repo, commit string) (*gitrepo.Repo, error)
	// Tip fetches a branch, or for "" the default one.
	Tip func(ctx context.Context, repo, branch string) (_ *gitrepo.Repo, commit string, _ error)
	// Client calls the hook's gateway with a token.
	Client func(token string) model.Client
}

// Action holds one conversation for each job.
type Action struct {
	spec    *config.Agent
	options Options
	masker  secret.Masker
}

// New returns the action of a hook whose Agent is set.
func New(project *config.Project, hook *config.Hook, options Options) *Action {
	return &Action{spec: hook.Agent, options: options, masker: secret.NewMasker(project.Secrets...)}
}

// checkpoint holds the turns that have been paid for.
type checkpoint struct {
	// Brief is a digest of what was asked. Turns that answer something else are dropped.
	Brief  string       `json:"brief"`
	Commit string       `json:"commit,omitempty"`
	Turns  []model.Turn `json:"turns"`
}

// Run implements job.Action.
func (a *Action) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	attempt.Started()
	attempt = a.masker.Attempt(attempt)
	c, err := a.begin(ctx, attempt)
	if err != nil {
		return nil, a.masker.Error(err)
	}
	answer, err := c.hold(ctx)
	if saving := c.saveArtifacts(answer); err == nil {
		err = saving
	}
	if err != nil {
		return nil, a.masker.Error(err)
	}
	return result.From([]byte(answer), a.masker, attempt), nil
}

func (a *Action) begin(ctx context.Context, attempt job.Attempt) (*conversation, error) {
	event := attempt.Event()
	c := &conversation{spec: a.spec, attempt: attempt, client: a.options.Client(attempt.Token())}
	brief := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", a.spec.Model, a.spec.Prompt, a.spec.Repo, a.spec.Tools)))
	if json.Unmarshal(event.Checkpoint, &c.paid) != nil || c.paid.Brief != brief {
		c.paid = checkpoint{Brief: brief}
	} else if n := len(c.paid.Turns); n > 0 {
		job.Note(attempt, "going on after turn %d", n)
	}
	view, err := a.openView(ctx, event, c.paid.Commit)
	if err != nil {
		return nil, err
	}
	if view != nil {
		c.paid.Commit = view.commit
		if a.spec.Tools {
			c.view = view
		}
	}
	opening, err := describe(ctx, event, view, a.spec.MaxDiffBytes)
	c.add(model.Say("system", instructions(a.spec.Prompt, c.view)), model.Say("user", opening))
	return c, err
}

// openView returns nil for a job that is about no repo. pinned is the commit that an earlier attempt read.
func (a *Action) openView(ctx context.Context, event job.Event, pinned string) (_ *view, err error) {
	v := &view{}
	switch {
	case event.Push != nil:
		v.commit, v.pushed = event.Push.After, event.Push.Commits
		v.repo, err = a.options.At(ctx, event.Push.Repo, v.commit)
	case a.spec.Repo == "":
		return nil, nil
	case pinned != "":
		v.commit = pinned
		v.repo, err = a.options.At(ctx, a.spec.Repo, pinned)
	default:
		v.repo, v.commit, err = a.options.Tip(ctx, a.spec.Repo, "")
	}
	return v, err
}

func (c *conversation) saveArtifacts(answer string) error {
	transcript, err := plainjson.Indented(map[string]any{"model": c.spec.Model, "messages": c.messages})
	if err == nil {
		err = c.attempt.SaveArtifact("transcript.json", bytes.NewReader(append(transcript, '\n')))
	}
	if answer != "" {
		err = errors.Join(err, c.attempt.SaveArtifact("answer.md", strings.NewReader(answer+"\n")))
	}
	return err
}
