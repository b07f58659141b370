package model

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// MaxEmbedBytes of text stay below OpenAI's 300,000 tokens for one request,
// whatever the text, since no token is shorter than a byte.
const MaxEmbedBytes = 256 << 10

// MostTokens is a count that texts of this size hardly ever pass: prose has
// about four bytes a token, code three, and Chinese over two.
func MostTokens(bytes int) int { return bytes/2 + 1 }

// Vector is 32-bit floats in little-endian order.
type Vector []byte

// Len is the number of dimensions.
func (v Vector) Len() int { return len(v) / 4 }

// At is the value in one dimension.
func (v Vector) At(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(v[4*i:])) }

// UnmarshalJSON takes base64, or the numbers that some servers send whatever was asked.
func (v *Vector) UnmarshalJSON(data []byte) (err error) {
	if data[0] == '"' {
		err = json.Unmarshal(data, (*[]byte)(v))
	} else {
		var numbers []float32
		if err = json.Unmarshal(data, &numbers); err == nil {
			*v, err = binary.Append(nil, binary.LittleEndian, numbers)
		}
	}
	whole := len(*v)%4 == 0
	for i := range v.Len() {
		whole = whole && !math.IsNaN(float64(v.At(i))) && !math.IsInf(float64(v.At(i)), 0)
	}
	if err == nil && !whole {
		return errors.New("an embedding is not a list of finite numbers")
	}
	return err
}

// Embedder names a model and, unless zero, the dimensions to ask of it.
type Embedder struct {
	Model      string `json:"model"`
	Dimensions int    `json:"dimensions,omitempty"`
}

// Embed returns one vector for each text, all of one length. It reserves
// MostTokens, so that calls in flight together cannot overrun a budget.
func (c Client) Embed(ctx context.Context, embedder Embedder, texts []string) ([]Vector, error) {
	cost := 0
	for _, text := range texts {
		cost += MostTokens(len(text))
	}
	var reply struct {
		envelope
		Data []struct {
			// Index is left out by some servers when it is zero.
			Index     int    `json:"index"`
			Embedding Vector `json:"embedding"`
		} `json:"data"`
	}
	err := c.post(ctx, "/embeddings", cost, struct {
		Embedder
		Input  []string `json:"input"`
		Format string   `json:"encoding_format"`
	}{embedder, texts, "base64"}, &reply)
	if err != nil {
		return nil, err
	}
	vectors, filled := make([]Vector, len(texts)), 0
	for _, item := range reply.Data {
		if size := item.Embedding.Len(); item.Index >= 0 && item.Index < len(texts) && vectors[item.Index] == nil &&
			size > 0 && size == reply.Data[0].Embedding.Len() {
			vectors[item.Index] = item.Embedding
			filled++
		}
	}
	if filled != len(texts) || len(reply.Data) != len(texts) {
		return nil, reply.lacks(fmt.Sprintf("%d vectors of one length, one for each text", len(texts)))
	}
	return vectors, nil
}
