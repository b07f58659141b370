// Package httpcall is the http action: one request for each attempt, whose reply
// is the result.
package httpcall

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/action/result"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/internal/secret"
)

// Action sends a hook's request.
type Action struct {
	client  *Client
	masker  secret.Masker
	method  string
	url     *render.Template
	headers map[string]*render.Template
	body    bodySource
	signer  signer // nil without a secret
}

// New returns the action of a hook whose HTTP is set.
func New(project *config.Project, hook *config.Hook, client *Client) (*Action, error) {
	spec := hook.HTTP
	action := &Action{
		client: client, masker: secret.NewMasker(project.Secrets...),
		method: cmp.Or(spec.Method, http.MethodPost), headers: map[string]*render.Template{},
	}
	var mistakes []error
	check := func(name string, err error) {
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("hook %s: %s: %w", hook.Name, name, err))
		}
	}
	parse := func(name, source string, place render.Place) *render.Template {
		template, err := render.Parse(name, source, place)
		check(name, err)
		return template
	}
	action.url = parse("url", spec.URL, render.URL())
	for name, value := range spec.Headers {
		action.headers[name] = parse("header "+name, value, render.Header())
	}
	switch {
	case spec.BodyFile != "":
		action.body = fileBody(spec.BodyDir, parse("body_file", spec.BodyFile, render.Text()))
	case spec.Body != "":
		action.body = templateBody(parse("body", spec.Body, render.Body(spec.Headers["Content-Type"])))
	case action.method == http.MethodGet, action.method == http.MethodHead:
		action.body = noBody
	default:
		action.body = eventBody
	}
	if spec.Secret != "" {
		var err error
		action.signer, err = newSigner(spec.Secret)
		check("secret", err)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, action.masker.Error(err)
	}
	return action, nil
}

// Run implements job.Action.
func (a *Action) Run(ctx context.Context, attempt job.Attempt) (json.RawMessage, error) {
	event := attempt.Event()
	data := render.NewData(event)
	content, err := a.body(event, data)
	if err != nil {
		return nil, a.masker.Error(err)
	}
	defer content.close()
	request, err := a.request(ctx, event.Job, data, content)
	if err != nil {
		return nil, a.masker.Error(err)
	}
	reply, err := a.client.Send(request, attempt, a.masker)
	if err != nil {
		return nil, err
	}
	return result.From(reply, a.masker, attempt), nil
}

func (a *Action) request(ctx context.Context, id job.ID, data *render.Data, content body) (*http.Request, error) {
	address, err := a.url.Render(data)
	if err != nil {
		return nil, err
	}
	request, err := NewRequest(ctx, a.method, address, nil)
	if err != nil {
		return nil, err
	}
	if content.size > 0 {
		request.ContentLength = content.size
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(content.reader()), nil }
		request.Body = io.NopCloser(content.reader())
	}
	if content.mediaType != "" {
		request.Header.Set("Content-Type", content.mediaType)
	}
	request.Header.Set("Idempotency-Key", id.String())
	for name, template := range a.headers {
		value, err := template.Render(data)
		if err != nil {
			return nil, err
		}
		request.Header.Set(name, strings.TrimSpace(value))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if a.signer != nil {
		err = a.signer.sign(request.Header, id.String(), time.Now(), content.reader())
	}
	return request, err
}

// NewRequest is http.NewRequestWithContext, with an error that leaves out the
// address, which may be a secret. It allows for spaces typed in a query.
func NewRequest(ctx context.Context, method, address string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSpace(address), body)
	if err != nil {
		return nil, errors.New("the url is not a valid address; look for a line break or a stray % in it")
	}
	request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, " ", "%20")
	return request, nil
}
