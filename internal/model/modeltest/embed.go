package modeltest

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

const mostInputs, mostInputTokens, mostRequestTokens = 2048, 8192, 300_000

func (p *Provider) embed(body []byte) (call Call, _ any, _ error) {
	var request struct {
		Model      string
		Input      []string
		Dimensions int
		Format     string `json:"encoding_format"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return call, nil, err
	}
	if request.Model == "" || len(request.Input) == 0 || len(request.Input) > mostInputs {
		return call, nil, fmt.Errorf("a model and from 1 to %d inputs are required", mostInputs)
	}
	var data []map[string]any
	for i, text := range request.Input {
		if text == "" || tokensIn(text) > mostInputTokens {
			return call, nil, errors.New("an input is empty, or passes this model's maximum context length")
		}
		call.Tokens += tokensIn(text)
		var vector any = Embedding(request.Model, text, cmp.Or(request.Dimensions, p.options.Dimensions, 64))
		if request.Format == "base64" && !p.options.Decimals {
			vector, _ = binary.Append(nil, binary.LittleEndian, vector)
		}
		data = append(data, map[string]any{"object": "embedding", "index": i, "embedding": vector})
	}
	if call.Tokens > mostRequestTokens {
		return call, nil, fmt.Errorf("requested %d tokens, max %d tokens per request", call.Tokens, mostRequestTokens)
	}
	call.Texts = request.Input
	slices.Reverse(data) // Only the index says which is which.
	return call, map[string]any{
		"object": "list", "model": request.Model, "data": data,
		"usage": map[string]int{"prompt_tokens": call.Tokens, "total_tokens": call.Tokens},
	}, nil
}

// Embedding is the vector that a Provider gives. Texts that share words are
// near each other, and no two models agree.
func Embedding(model, text string, dimensions int) []float32 {
	vector := make([]float32, dimensions)
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		vector[crc32.ChecksumIEEE([]byte(word+model))%65521%uint32(dimensions)]++
	}
	return vector
}

// Embedded lists every text that has been paid for.
func (p *Provider) Embedded() (texts []string) {
	for _, call := range p.Calls() {
		texts = append(texts, call.Texts...)
	}
	return texts
}
