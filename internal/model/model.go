// Package model calls an OpenAI-compatible server through a gateway, which does
// the pacing and the retrying: chat completions and embeddings.
package model

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/wire"
	"github.com/ecluse/ecluse/retry"
)

// maxReplyBytes holds the largest batch of the longest common vectors, as decimals.
const maxReplyBytes = 256 << 20

// Client calls one gateway queue.
type Client struct {
	// URL is the gateway's, with its queue.
	URL    string
	Token  string
	Sender http.RoundTripper
}

// Usage is what a call cost. It is zero when the server does not say.
type Usage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
}

// envelope is what any reply may hold. Some servers send an error with status 200.
type envelope struct {
	Usage Usage `json:"usage"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// post makes one call. The gateway reserves cost for it or, at zero, its own estimate.
func (c Client) post(ctx context.Context, path string, cost int, question, answer any) error {
	body, err := plainjson.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "ecluse")
	// These calls change nothing, so the gateway may repeat one that got a 5xx or no reply.
	request.Header.Set("Idempotency-Key", rand.Text())
	if cost > 0 {
		request.Header.Set(wire.CostHeader, strconv.Itoa(cost))
	}
	response, err := c.Sender.RoundTrip(request)
	if err != nil {
		return broken(ctx, err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if failure := retry.Judge(retry.JudgeResponse(response, reply)); failure != nil {
		if failure.Verdict == retry.VerdictThrottled {
			// The gateway's queue has had its patience. The job's own queue has no cause to pause.
			failure.Verdict = retry.VerdictTransient
		}
		return failure
	}
	if err != nil {
		return broken(ctx, err)
	}
	if err := json.Unmarshal(reply, answer); err != nil {
		return BadReply("the reply is not what an OpenAI-compatible server sends (%v): check the upstream's url", err)
	}
	return nil
}

func broken(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &retry.Error{Verdict: retry.VerdictTransient, Kind: "connection", Err: fmt.Errorf("the call to the model broke off: %w", err)}
}

// BadReply is the error for a reply that cannot be used, where the next one may do.
func BadReply(format string, args ...any) error {
	return &retry.Error{Verdict: retry.VerdictTransient, Kind: "bad reply", Err: fmt.Errorf(format, args...)}
}

func (e envelope) lacks(what string) error {
	if e.Error.Message != "" {
		return BadReply("the server answered with an error: %s", e.Error.Message)
	}
	return BadReply("the reply does not hold %s", what)
}
