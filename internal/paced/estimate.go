package paced

import (
	"bytes"
	"encoding/json"
	"strings"
)

const (
	bytesPerToken = 4
	// An inline picture or file costs far less than its length suggests.
	attachmentTokens = 1500
	// mostOutputTokens bounds what a request can claim of a budget by asking.
	mostOutputTokens = 1 << 20
)

// estimateTokens guesses the cost of a call to a model in the style of OpenAI,
// Anthropic or Gemini: its text, and all the output that it allows. It returns
// zero for any other body.
func estimateTokens(body []byte) int64 {
	if !bytes.Contains(body, []byte(`"model"`)) && !bytes.Contains(body, []byte(`"contents"`)) {
		return 0
	}
	var call map[string]any
	if json.Unmarshal(body, &call) != nil {
		return 0
	}
	if call["messages"] == nil && call["input"] == nil && call["prompt"] == nil && call["contents"] == nil {
		return 0
	}
	gemini, _ := call["generationConfig"].(map[string]any)
	var output float64
	for _, allowed := range []any{
		call["max_tokens"], call["max_completion_tokens"], call["max_output_tokens"], gemini["maxOutputTokens"],
	} {
		count, _ := allowed.(float64)
		output = max(output, count)
	}
	return 1 + textBytes("", call)/bytesPerToken + int64(min(output, mostOutputTokens))
}

// textBytes weighs a JSON value. A number counts as a token, since input may come as token ids.
func textBytes(name string, value any) (size int64) {
	switch value := value.(type) {
	case string:
		if name == "data" || strings.HasPrefix(value, "data:") {
			return min(int64(len(value)), attachmentTokens*bytesPerToken)
		}
		return int64(len(value))
	case []any:
		for _, each := range value {
			size += textBytes("", each)
		}
	case map[string]any:
		for name, each := range value {
			size += bytesPerToken + textBytes(name, each)
		}
	default:
		return bytesPerToken
	}
	return size
}
