package model

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/ecluse/ecluse/internal/plainjson"
)

// Message is one step of a conversation, as it is sent.
type Message = json.RawMessage

// Say makes a message of the role "system" or "user".
func Say(role, text string) Message {
	return encode(map[string]string{"role": role, "content": text})
}

// ToolResult makes the message that answers a call.
func ToolResult(call ToolCall, text string) Message {
	return encode(map[string]string{"role": "tool", "tool_call_id": call.ID, "content": text})
}

func encode(fields map[string]string) Message {
	message, _ := plainjson.Marshal(fields) // Strings always encode.
	return message
}

// Tool is a function that the model may ask for.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON Schema.
	Parameters json.RawMessage `json:"parameters"`
}

// ToolCall is the model's wish to use a tool.
type ToolCall struct {
	ID       string `json:"id"`
	Function struct {
		Name string `json:"name"`
		// Arguments should be a JSON object, and may be anything.
		Arguments Text `json:"arguments"`
	} `json:"function"`
}

// Text is a string. Where a server sends parts in its place, it is their text;
// where it sends another value, that value's JSON.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	switch {
	case json.Unmarshal(data, (*string)(t)) == nil:
	case json.Unmarshal(data, &parts) == nil:
		for _, part := range parts {
			*t += Text(part.Text)
		}
	default:
		*t = Text(data)
	}
	return nil
}

// ChatRequest asks for the next message.
type ChatRequest struct {
	Model    string
	Messages []Message
	Tools    []Tool
	// MustAnswer forbids the tools.
	MustAnswer bool
	// Parameters are further fields of the request.
	Parameters map[string]any
}

// Turn is one reply. It can be stored as JSON.
type Turn struct {
	// Message is kept as it came, since servers put in it what they want back.
	Message Message `json:"message"`
	Finish  string  `json:"finish_reason"`
	Usage   Usage   `json:"usage"`
}

// The reasons for which a reply may be incomplete.
const (
	FinishLength   = "length"
	FinishFiltered = "content_filter"
)

// Content is what a turn says.
type Content struct {
	Text      Text       `json:"content"`
	Refusal   Text       `json:"refusal"`
	ToolCalls []ToolCall `json:"tool_calls"`
}

// Read opens the turn's message.
func (t Turn) Read() (content Content, err error) {
	if err := json.Unmarshal(t.Message, &content); err != nil {
		return content, BadReply("the model's message cannot be read: %v", err)
	}
	return content, nil
}

// Chat makes one turn.
func (c Client) Chat(ctx context.Context, request ChatRequest) (Turn, error) {
	body := map[string]any{"model": request.Model, "messages": request.Messages}
	maps.Copy(body, request.Parameters)
	var tools []map[string]any
	for _, tool := range request.Tools {
		tools = append(tools, map[string]any{"type": "function", "function": tool})
	}
	if tools != nil {
		body["tools"] = tools
		if request.MustAnswer {
			body["tool_choice"] = "none"
		}
	}
	var reply struct {
		envelope
		Choices []Turn `json:"choices"`
	}
	if err := c.post(ctx, "/chat/completions", 0, body, &reply); err != nil {
		return Turn{}, err
	}
	if len(reply.Choices) == 0 || reply.Choices[0].Message == nil && reply.Choices[0].Finish != FinishFiltered {
		return Turn{}, reply.lacks("a message")
	}
	turn := reply.Choices[0]
	if turn.Usage = reply.Usage; turn.Message == nil {
		turn.Message = Say("assistant", "")
	}
	return turn, nil
}
