package paced

import (
	"slices"
	"testing"
)

func FuzzUsageIsTheSameHoweverAReplyArrives(f *testing.F) {
	f.Add([]byte(`{"text":"\"usage\":{\"total_tokens\":9}","usage" : {"prompt_tokens":3,"completion_tokens":4}}`), uint8(0))
	f.Add([]byte("data: {\"usage\":null}\n\ndata: {\"usageMetadata\":{\"totalTokenCount\":20}}\n\n"), uint8(6))
	f.Fuzz(func(t *testing.T, reply []byte, size uint8) {
		var whole, pieces usageScanner
		whole.scan(reply)
		for piece := range slices.Chunk(reply, int(size)+1) {
			if pieces.scan(piece); len(pieces.pending) > longestUsage {
				t.Fatalf("%d bytes are kept", len(pieces.pending))
			}
		}
		if got, want := pieces.spent(7), whole.spent(7); got != want || got < 0 || pieces.reports != whole.reports {
			t.Errorf("%d in %d reports, and %d in %d when read at once", got, pieces.reports, want, whole.reports)
		}
	})
}

func FuzzAnEstimateIsBoundedByItsCall(f *testing.F) {
	f.Add([]byte(`{"model":"m","max_tokens":1e300,"messages":[{"content":"data:image"}],"input":[1,2]}`))
	f.Add([]byte(`{"contents":"text","generationConfig":{"maxOutputTokens":-5}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if tokens := estimateTokens(body); tokens < 0 || tokens > int64(len(body))+mostOutputTokens {
			t.Errorf("%d tokens for %d bytes", tokens, len(body))
		}
	})
}
