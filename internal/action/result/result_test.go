package result_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ecluse/ecluse/internal/action/result"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/internal/secret"
)

func TestJSONIsMeasuredWithoutItsIndentation(t *testing.T) {
	output := "\uFEFF[" + strings.Repeat(" ", 2*job.MaxResultBytes) + "1]\r\n"
	if got := result.From([]byte(output), secret.Masker{}, jobtest.New(job.Event{})); string(got) != "[1]" {
		t.Errorf("got %.20s", got)
	}
}

func TestACutResultFitsAndKeepsNoPartOfASecret(t *testing.T) {
	for _, unit := range []string{"\x01", "\xff.", "€", "zqzqzq!"} {
		attempt := jobtest.New(job.Event{})
		got := result.From([]byte(strings.Repeat(unit, job.MaxResultBytes)), secret.NewMasker("zqzqzq!"), attempt)
		if len(got) > job.MaxResultBytes || !json.Valid(got) || !utf8.Valid(got) || strings.Contains(string(got), "z") ||
			!strings.Contains(attempt.Record().Log, "was cut") {
			t.Errorf("%q: got %d bytes", unit, len(got))
		}
	}
}
