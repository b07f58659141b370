package paced

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// longestUsage bounds the bytes kept while a usage object is still arriving.
const longestUsage = 4 << 10

// usageKey begins both "usage" and Gemini's "usageMetadata".
const usageKey = `"usage`

// usageScanner finds the usage objects in a reply as it passes, whether that is
// one JSON document or a stream of events, in constant memory.
type usageScanner struct {
	streamed bool
	pending  []byte
	reports  int
	// A stream reports in parts, or as running totals, so the largest of each is kept.
	total, input, output int64
}

type usage struct {
	Total       uint32 `json:"total_tokens"`
	GeminiTotal uint32 `json:"totalTokenCount"`
	Prompt      uint32 `json:"prompt_tokens"`
	Completion  uint32 `json:"completion_tokens"`
	Input       uint32 `json:"input_tokens"`
	CacheWrite  uint32 `json:"cache_creation_input_tokens"`
	CacheRead   uint32 `json:"cache_read_input_tokens"`
	Output      uint32 `json:"output_tokens"`
}

func (u *usageScanner) scan(chunk []byte) {
	u.pending = append(u.pending, chunk...)
	rest := u.pending
	for {
		at := bytes.Index(rest, []byte(usageKey))
		if at < 0 {
			rest = rest[max(len(rest)-len(usageKey), 0):]
			break
		}
		if rest = rest[at:]; !u.read(rest[:min(len(rest), longestUsage)]) && len(rest) < longestUsage {
			break
		}
		rest = rest[len(usageKey):]
	}
	u.pending = append(u.pending[:0], rest...)
}

// read takes in the member that text begins with, and returns false if it is cut short.
func (u *usageScanner) read(text []byte) bool {
	key, value, found := bytes.Cut(text, []byte(":"))
	if !found {
		return false
	}
	if name := string(bytes.TrimSpace(key)); name != `"usage"` && name != `"usageMetadata"` {
		return true
	}
	var report usage
	err := json.NewDecoder(bytes.NewReader(value)).Decode(&report)
	if err == nil && report != (usage{}) {
		u.reports++
		u.total = max(u.total, int64(report.Total), int64(report.GeminiTotal))
		u.input = max(u.input, int64(report.Prompt), int64(report.Input)+int64(report.CacheWrite)+int64(report.CacheRead))
		u.output = max(u.output, int64(report.Completion), int64(report.Output))
	}
	return !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
}

// spent is the cost that the reply reported, or else the reserved one.
func (u *usageScanner) spent(reserved int64) int64 {
	reported := max(u.total, u.input+u.output)
	// Anthropic reports a stream's input at its start, and its output only at its end.
	if unfinished := u.streamed && u.total == 0 && u.reports == 1; unfinished || u.reports == 0 {
		return max(reported, reserved)
	}
	return reported
}
