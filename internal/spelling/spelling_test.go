package spelling_test

import (
	"testing"

	"github.com/ecluse/ecluse/internal/spelling"
)

func TestSuggest(t *testing.T) {
	known := []string{"run", "on", "min_delay", "then"}
	for word, meant := range map[string]string{"RUN": "run", "rnu": "run", "minDelay": "min_delay", "tehn": "then", "script": "", "x": "", "": ""} {
		want := ""
		if meant != "" {
			want = ` (did you mean "` + meant + `"?)`
		}
		if got := spelling.Suggest(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
