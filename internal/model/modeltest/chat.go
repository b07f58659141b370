package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Conversation is a request for a chat completion.
type Conversation struct {
	Model      string
	Messages   []Message
	Tools      []json.RawMessage
	ToolChoice string `json:"tool_choice"`
	// Fields are all those of the request.
	Fields map[string]any `json:"-"`
}

// Message is one step of a Conversation.
type Message struct {
	Role, Content string
	ToolCalls     []struct{ ID string } `json:"tool_calls"`
	ToolCallID    string                `json:"tool_call_id"`
}

// Said lists the contents of a role's messages.
func (c Conversation) Said(role string) (contents []string) {
	for _, message := range c.Messages {
		if message.Role == role {
			contents = append(contents, message.Content)
		}
	}
	return contents
}

// Reply is what the model says.
type Reply struct {
	Text, Refusal string
	Uses          []Use
	// Finish replaces the usual finish_reason.
	Finish string
}

// Use is a call of a tool.
type Use struct{ Tool, Arguments string }

// Script gives the replies in turn, and the last one ever after.
func Script(replies ...Reply) func(Conversation) Reply {
	return func(c Conversation) Reply { return replies[min(len(c.Said("assistant")), len(replies)-1)] }
}

func (p *Provider) chat(body []byte) (call Call, _ any, _ error) {
	c := &call.Conversation
	if err := errors.Join(json.Unmarshal(body, c), json.Unmarshal(body, &c.Fields), c.check()); err != nil {
		return call, nil, err
	}
	reply := p.options.Chat(*c)
	message, finish := map[string]any{"role": "assistant", "content": nil, "refusal": nil}, "stop"
	if reply.Text != "" {
		message["content"] = reply.Text
	}
	if reply.Refusal != "" {
		message["refusal"] = reply.Refusal
	}
	var uses []map[string]any
	input, output := 0, 1+tokensIn(reply.Text)
	for i, use := range reply.Uses {
		uses = append(uses, map[string]any{
			"id": fmt.Sprintf("call_%d_%d", len(c.Messages), i), "type": "function",
			"function": map[string]string{"name": use.Tool, "arguments": use.Arguments},
		})
		message["tool_calls"], finish, output = uses, "tool_calls", output+tokensIn(use.Arguments)
	}
	for _, said := range c.Messages {
		input += 3 + tokensIn(said.Content)
	}
	call.Tokens = input + output
	return call, map[string]any{
		"object": "chat.completion", "model": c.Model,
		"choices": []any{map[string]any{"index": 0, "message": message, "finish_reason": cmp.Or(reply.Finish, finish)}},
		"usage":   map[string]int{"prompt_tokens": input, "completion_tokens": output, "total_tokens": call.Tokens},
	}, nil
}

func (c *Conversation) check() error {
	switch _, given := c.Fields["tools"]; {
	case c.Model == "" || len(c.Messages) == 0:
		return errors.New("a model and messages are required")
	case len(c.Tools) == 0 && (given || c.ToolChoice != ""):
		return errors.New("tools may not be empty, and tool_choice is only allowed with tools")
	}
	var open []struct{ ID string }
	for _, message := range append(slices.Clip(c.Messages), Message{}) {
		switch i := slices.Index(open, struct{ ID string }{message.ToolCallID}); {
		case message.Role == "tool" && i >= 0:
			open = slices.Delete(open, i, i+1)
		case message.Role == "tool" || len(open) > 0:
			return errors.New("an assistant message with tool_calls must be followed by one tool message for each tool_call_id")
		default:
			open = slices.Clone(message.ToolCalls)
		}
	}
	return nil
}
