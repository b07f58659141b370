package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/retry"
)

const (
	// bytesPerToken errs towards too many tokens, for text that the server has not counted yet.
	bytesPerToken = 3
	// leastReplyTokens is the room for a reply below which a turn is not worth making.
	leastReplyTokens = 256
	// mostMistakes is how many turns in a row may hold nothing but bad tool calls.
	mostMistakes = 3
	lastCall     = "You can use no more tools. Give your answer now, from what you have seen."
)

// conversation is one attempt's exchange with the model.
type conversation struct {
	spec    *config.Agent
	attempt job.Attempt
	client  model.Client
	// view is nil when the model has no tools.
	view *view
	paid checkpoint

	messages []model.Message
	// size is the tokens that messages hold, and spent those of all turns so far.
	size, spent int
	mistakes    int
}

func (c *conversation) add(messages ...model.Message) {
	for _, message := range messages {
		c.messages, c.size = append(c.messages, message), c.size+len(message)/bytesPerToken
	}
}

// hold goes on until the model answers, or something ends the attempt.
func (c *conversation) hold(ctx context.Context) (answer string, err error) {
	for n := 1; answer == "" && err == nil; n++ {
		if n <= len(c.paid.Turns) {
			answer, err = c.follow(ctx, c.paid.Turns[n-1])
		} else {
			answer, err = c.play(ctx, n)
		}
		if answer != "" {
			c.attempt.Progress(job.Progress{Percent: 100, Step: fmt.Sprint("turn ", n)})
		}
	}
	return answer, err
}

// play makes turn n. A reply that ends in a verdict is counted but not kept, so that a retry asks again.
func (c *conversation) play(ctx context.Context, n int) (answer string, err error) {
	request, limit, err := c.request(n)
	if err != nil {
		return "", err
	}
	c.attempt.Progress(job.Progress{
		Percent: 100 * (n - 1) / max(n, c.spec.MaxTurns), Step: fmt.Sprint("turn ", n), Message: "waiting for " + c.spec.Model,
	})
	turn, err := c.client.Chat(ctx, request)
	if err != nil {
		return "", err
	}
	if turn.Usage == (model.Usage{}) {
		turn.Usage = model.Usage{Input: c.size, Output: len(turn.Message) / bytesPerToken}
	}
	c.attempt.Count("turns", 1)
	c.attempt.Count("input_tokens", int64(turn.Usage.Input))
	c.attempt.Count("output_tokens", int64(turn.Usage.Output))
	content, err := c.judge(turn, limit)
	if err != nil {
		c.add(turn.Message)
		c.save()
		return "", err
	}
	for _, call := range content.ToolCalls {
		c.attempt.Count("tool_calls", 1)
		job.Note(c.attempt, "turn %d: %s", n, render.OneLine(fmt.Sprintf("%.60s %.200s", call.Function.Name, call.Function.Arguments)))
	}
	c.paid.Turns = append(c.paid.Turns, turn)
	c.save()
	return c.follow(ctx, turn)
}

// request also returns, for a turn that has to be the last, the verdict if it is not.
func (c *conversation) request(n int) (_ model.ChatRequest, limit, err error) {
	room := c.spec.MaxTokens - c.spent - c.size
	outOfTokens := fail("token limit", "the conversation needs more than max_tokens (%d) at turn %d: raise it, or lower max_diff_bytes", c.spec.MaxTokens, n)
	outOfTurns := fail("turn limit", "the model still wanted tools after max_turns (%d): raise it, or ask for less", c.spec.MaxTurns)
	switch {
	case n > c.spec.MaxTurns:
		return model.ChatRequest{}, nil, outOfTurns
	case room < min(leastReplyTokens, c.spec.MaxReplyTokens):
		return model.ChatRequest{}, nil, outOfTokens
	case n == c.spec.MaxTurns:
		limit = outOfTurns
	case room < c.size+resultBytes/bytesPerToken+leastReplyTokens: // The next turn would send it all again.
		limit = outOfTokens
	}
	request := model.ChatRequest{Model: c.spec.Model, Parameters: map[string]any{c.spec.ReplyLimitField: min(c.spec.MaxReplyTokens, room)}}
	for name, value := range c.spec.Parameters {
		request.Parameters[name] = value
	}
	if c.view != nil {
		request.Tools, request.MustAnswer = toolList(), limit != nil
	}
	if request.MustAnswer && n > 1 {
		job.Note(c.attempt, "turn %d is the last that max_turns and max_tokens allow, so the model is told to answer", n)
		c.add(model.Say("user", lastCall))
	}
	request.Messages = c.messages
	return request, limit, nil
}

// judge gives a reply that cannot be used its verdict.
func (c *conversation) judge(turn model.Turn, limit error) (model.Content, error) {
	content, err := turn.Read()
	switch calls := content.ToolCalls; {
	case err != nil:
	case content.Refusal != "":
		err = fail("refusal", "the model refused: %.300s", content.Refusal)
	case turn.Finish == model.FinishFiltered:
		err = fail("refusal", "the provider's content filter stopped the reply")
	case turn.Finish == model.FinishLength:
		err = fail("cut off", "the reply was cut off after %d tokens: raise max_reply_tokens (%d) or max_tokens (%d), or ask for less",
			turn.Usage.Output, c.spec.MaxReplyTokens, c.spec.MaxTokens)
	case len(calls) == 0 && strings.TrimSpace(string(content.Text)) == "":
		err = model.BadReply("the model's reply is empty")
	case len(calls) > 0 && limit != nil:
		err = limit
	case c.mistakes+1 >= mostMistakes && c.view.allMistaken(calls):
		_, _, mistake := c.view.parse(calls[0])
		err = fail("bad tool call", "the model made no valid tool call in %d turns (%v): choose a model that can use tools", mostMistakes, mistake)
	}
	return content, err
}

// follow takes in a usable turn: it returns the answer, or else runs the tools.
func (c *conversation) follow(ctx context.Context, turn model.Turn) (answer string, _ error) {
	content, err := turn.Read()
	if err != nil {
		return "", err
	}
	c.add(turn.Message)
	c.size = turn.Usage.Input + turn.Usage.Output
	c.spent += c.size
	if len(content.ToolCalls) == 0 {
		return strings.TrimSpace(string(content.Text)), nil
	}
	if c.mistakes++; !c.view.allMistaken(content.ToolCalls) {
		c.mistakes = 0
	}
	for i, call := range content.ToolCalls {
		output := fmt.Sprintf("error: only the first %d calls of a turn are run", mostCalls)
		if i < mostCalls {
			if output, err = c.view.use(ctx, call); err != nil {
				return "", err
			}
		}
		c.add(model.ToolResult(call, output))
	}
	return "", nil
}

// save carries on after a failure, since giving up would waste the turns for certain.
func (c *conversation) save() {
	state, err := json.Marshal(c.paid)
	if err == nil {
		err = c.attempt.Checkpoint(state)
	}
	if err != nil {
		job.Note(c.attempt, "another attempt would have to pay for this turn again: %v", err)
	}
}

func fail(kind, format string, args ...any) error {
	return &retry.Error{Verdict: retry.VerdictPermanent, Kind: kind, Err: fmt.Errorf(format, args...)}
}
