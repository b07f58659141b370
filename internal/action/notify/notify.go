// Package notify is the notify action: a message to a chat channel or by e-mail.
package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/internal/secret"
)

// channel is a way to reach people.
type channel interface {
	// escape makes users' text plain text there.
	escape(text string) string
	// send delivers text, cut to the channel's limit.
	send(ctx context.Context, attempt job.Attempt, data *render.Data, text string) error
}

// Action sends a hook's message.
type Action struct {
	channel channel
	text    *render.Template // nil for the default text
	masker  secret.Masker
}

// New returns the action of a hook whose Notify is set. The client is the one
// that http hooks use.
func New(project *config.Project, hook *config.Hook, client *httpcall.Client) (*Action, error) {
	spec := hook.Notify
	action := &Action{masker: secret.NewMasker(project.Secrets...)}
	var err error
	if spec.Email != nil {
		action.channel, err = newMailer(spec.Email)
	} else {
		action.channel, err = newChat(spec, client, project.Secrets)
	}
	if err == nil && spec.Text != "" {
		action.text, err = render.Parse("text", spec.Text, render.Escaped(action.channel.escape))
	}
	if err != nil {
		return nil, action.masker.Error(fmt.Errorf("hook %s: %w", hook.Name, err))
	}
	return action, nil
}

// Run implements job.Action. A message has no result.
func (a *Action) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	data := render.NewData(attempt.Event())
	text, err := a.compose(attempt.Event(), data)
	if err != nil {
		return nil, a.masker.Error(err)
	}
	if text = strings.TrimSpace(text); text == "" {
		job.Note(attempt, "the text is empty, so nothing was sent")
		return nil, nil
	}
	return nil, a.masker.Error(a.channel.send(ctx, attempt, data, text))
}

func (a *Action) compose(event job.Event, data *render.Data) (string, error) {
	if a.text != nil {
		return a.text.Render(data)
	}
	message := describe(event)
	return a.channel.escape(message.headline + "\n" + message.detail), nil
}
