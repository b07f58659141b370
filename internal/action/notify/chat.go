package notify

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ecluse/ecluse/internal/action/httpcall"
	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/internal/secret"
)

// The longest message that each service shows in one piece.
const slackLimit, discordLimit, mattermostLimit = 4000, 2000, 16383

// chat is an incoming webhook.
type chat struct {
	url     string
	limit   int
	escaper func(text string) string
	payload func(text string) any
	client  *httpcall.Client
	masker  secret.Masker
}

func newChat(spec *config.Notify, client *httpcall.Client, secrets []string) (*chat, error) {
	c := &chat{client: client, payload: func(text string) any { return map[string]any{"text": text} }}
	switch {
	case spec.Slack != "":
		c.url, c.limit, c.escaper = spec.Slack, slackLimit, escapeSlack
	case spec.Mattermost != "":
		c.url, c.limit, c.escaper = spec.Mattermost, mattermostLimit, escapeMattermost
	default:
		c.url, c.limit, c.escaper, c.payload = spec.Discord, discordLimit, escapeMarkdown, discordPayload
	}
	address, err := url.Parse(strings.TrimSpace(c.url))
	if err != nil || address.Host == "" {
		return nil, errors.New("the webhook's URL is not a web address")
	}
	if spec.Discord != "" { // Otherwise Discord answers before it has saved the message.
		query := address.Query()
		query.Set("wait", "true")
		address.RawQuery = query.Encode()
	}
	c.url = address.String()
	// The path is the credential, wherever the URL was written, and error pages quote it.
	c.masker = secret.NewMasker(slices.Concat(secrets, []string{address.Path, path.Base(address.Path)})...)
	return c, nil
}

func discordPayload(text string) any {
	return map[string]any{"content": text, "allowed_mentions": map[string]any{"parse": []string{}}}
}

func (c *chat) escape(text string) string { return c.escaper(text) }

func (c *chat) send(ctx context.Context, attempt job.Attempt, _ *render.Data, text string) error {
	body, err := plainjson.Marshal(c.payload(cut(text, c.limit)))
	if err != nil {
		return err
	}
	request, err := httpcall.NewRequest(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	_, err = c.client.Send(request, attempt, c.masker)
	return err
}

// escapeSlack is enough there: every mention and disguised link starts with <.
func escapeSlack(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

// escapeMattermost allows for its reading Slack's mentions, entities and a bare
// @name too. A zero-width space ends the word that it would look up.
func escapeMattermost(text string) string {
	return strings.NewReplacer("&", "&amp;", `\<`, "&lt;", "@", "@\u200b").Replace(escapeMarkdown(text))
}

// markup finds a plain link, which a backslash would break, or one sign of Markdown.
var markup = regexp.MustCompile(`\bhttps?://[\w.:/?#=%&~+-]+|[\\*_~|\[\]<` + "`]")

func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		if len(found) > 1 {
			return found
		}
		return `\` + found
	})
}

// cut shortens text to limit, counted in UTF-16 units, the strictest reading of
// a service's "characters".
func cut(text string, limit int) string {
	units, end := 0, 0
	for at, r := range text {
		if units < limit {
			end = at
		}
		if units += utf16.RuneLen(r); units > limit {
			return text[:end] + "…"
		}
	}
	return text
}
