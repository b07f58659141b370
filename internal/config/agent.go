package config

import (
	"cmp"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v4"
)

// Agent is a conversation with a model.
type Agent struct {
	Model, Prompt string
	// Repo is read at its default branch when the event has no push. It may be empty.
	Repo  string
	Tools bool
	// MaxTokens bounds all turns together, and MaxReplyTokens one reply.
	MaxTurns, MaxTokens, MaxReplyTokens int
	// MaxDiffBytes bounds the diffs that come with the event. Zero sends none.
	MaxDiffBytes int
	// ReplyLimitField is the request's field that takes MaxReplyTokens.
	ReplyLimitField string
	// Parameters are further fields of each request.
	Parameters map[string]json.RawMessage
}

func readAgent(hook *Hook, hookKeys *fields) {
	f := hookKeys.get("agent").fields()
	defer f.done()
	hook.Via = f.need("via").gatewayName()
	agent := &Agent{
		Tools:           or(f.get("tools").boolean(), true),
		MaxTurns:        or(f.get("max_turns").count(1000), 20),
		MaxTokens:       or(f.get("max_tokens").count(1_000_000_000), 300_000),
		MaxReplyTokens:  or(f.get("max_reply_tokens").count(1_000_000), 8000),
		ReplyLimitField: cmp.Or(f.get("reply_limit_field").choice("max_completion_tokens", "max_tokens"), "max_completion_tokens"),
		Parameters:      readParameters(f.get("parameters")),
	}
	hook.Agent = agent
	if diffs := f.get("max_diff_bytes"); !diffs.is(yaml.ScalarNode) || diffs.node.Value != "0" {
		agent.MaxDiffBytes = or(diffs.count(4_000_000), 40_000)
	}
	agent.Model, _ = f.need("model").text()
	prompt, ok := f.need("prompt").word()
	if agent.Prompt = prompt; ok && prompt == "" {
		f.get("prompt").fail("is empty: say what the model should do")
	}
	if f.get("repo").present() {
		agent.Repo = f.repoName()
	}
}

func readParameters(v value) map[string]json.RawMessage {
	own := []string{"model", "messages", "tools", "tool_choice", "stream", "n", "max_tokens", "max_completion_tokens"}
	parameters := map[string]json.RawMessage{}
	for _, parameter := range v.entries() {
		if slices.Contains(own, parameter.key) {
			parameter.fail("is set by ecluse itself: remove it")
		}
		parameters[parameter.key], _ = json.Marshal(parameter.data()) // It is made of JSON's own types.
	}
	return parameters
}

// data reads any value as JSON would hold it. Without quotes, a number, true or false is one.
func (v value) data() any {
	switch {
	case isNull(v.node):
		return nil
	case v.is(yaml.MappingNode):
		object := map[string]any{}
		for _, member := range v.entries() {
			object[member.key] = member.data()
		}
		return object
	case v.is(yaml.SequenceNode):
		items := []any{}
		for _, item := range v.list() {
			items = append(items, item.data())
		}
		return items
	}
	text, _ := v.secret()
	if v.node.Style == 0 && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return text
}
