package model_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/model/modeltest"
	"github.com/ecluse/ecluse/retry"
)

func TestVectorsAreMatchedToTheirTextsInEitherEncoding(t *testing.T) {
	texts := []string{"one", "two two", "three <b>"}
	for _, decimals := range []bool{false, true} {
		client := modeltest.New(t, modeltest.Options{Decimals: decimals}).Client()
		vectors, err := client.Embed(t.Context(), model.Embedder{Model: "m", Dimensions: 8}, texts)
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range texts {
			for d, want := range modeltest.Embedding("m", text, 8) {
				if got := vectors[i].At(d); got != want {
					t.Errorf("%q has %v in dimension %d, want %v", text, got, d, want)
				}
			}
		}
	}
}

func TestNoBadVectorIsTaken(t *testing.T) {
	for name, second := range map[string]string{
		"missing":        ``,
		"repeated":       `, {"index": 0, "embedding": [1]}`,
		"out of range":   `, {"index": 2, "embedding": [1]}`,
		"one too many":   `, {"index": 1, "embedding": [1]}, {"index": 1, "embedding": [2]}`,
		"another length": `, {"index": 1, "embedding": [1, 2]}`,
		"null":           `, {"index": 1, "embedding": null}`,
		"not a number":   `, {"index": 1, "embedding": "AADAfw=="}`,
		"too large":      `, {"index": 1, "embedding": [1e60]}`,
		"ragged":         `, {"index": 1, "embedding": "AAAAAAA="}`,
	} {
		provider := modeltest.New(t, modeltest.Options{Before: func(_ int, w http.ResponseWriter, _ *http.Request) bool {
			_, _ = io.WriteString(w, `{"data": [{"embedding": [1]}`+second+`]}`)
			return true
		}})
		_, err := provider.Client().Embed(t.Context(), model.Embedder{Model: "m"}, []string{"a", "b"})
		if err == nil || retry.Judge(err).Kind != "bad reply" {
			t.Errorf("a vector that is %s gave %v", name, err)
		}
	}
}
