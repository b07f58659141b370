package secret_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/job/jobtest"
	"github.com/ecluse/ecluse/internal/secret"
	"github.com/ecluse/ecluse/retry"
)

func TestText(t *testing.T) {
	masker := secret.NewMasker("", "1", "8080", `é/ "<key>`+"\n", "first line\r\nsecond line", "postgres://u:hunter22@db/x")
	for text, want := range map[string]string{
		`port 8080, attempt 1`:            `port 8080, attempt 1`,
		`[é/ "<key>]`:                     `[***]`,
		`é/ \"\u003ckey\u003e é/ \"<key>`: `*** ***`,
		`\u00e9\/ \"<key>`:                `***`,
		`%C3%A9%2F+%22%3Ckey%3E`:          `***`,
		`%C3%A9/%20%22%3Ckey%3E`:          `***`,
		`> second line`:                   `> ***`,
		`password hunter22 refused`:       `password *** refused`,
	} {
		if got := masker.Text(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestJSONStaysValid(t *testing.T) {
	got := secret.NewMasker("123456", "abcdef", `","b":`).JSON([]byte(`{"abcdef":"x\u0061bcdef\\","b":[-91234567e1,12345,true,"\u00e9 ok"]}`))
	if want := `{"***":"x***\\","b":["-9***7e1",12345,true,"\u00e9 ok"]}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestErrorKeepsItsVerdict(t *testing.T) {
	got := retry.Judge(secret.NewMasker("abcdef").Error(retry.Throttled(errors.New("key abcdef"), time.Minute)))
	if got.Error() != "key ***" || got.Verdict != retry.VerdictThrottled || got.After != time.Minute {
		t.Errorf("got %+v", got)
	}
}

func TestAStreamMasksTheSameHoweverItIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[ab]{6,8}`), 1, 3).Draw(t, "values")
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append([]string{"a", "b", "c"}, values...))).Draw(t, "text"), "")
		masker := secret.NewMasker(values...)
		var out strings.Builder
		stream := masker.Stream(&out)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "n")
			_, _ = stream.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		if err := stream.Flush(); err != nil || out.String() != masker.Text(text) {
			t.Fatalf("got %q, want %q", out.String(), masker.Text(text))
		}
		for _, value := range values {
			if strings.Contains(out.String(), value) {
				t.Fatalf("%q is in %q", value, out.String())
			}
		}
	})
}

func TestAttempt(t *testing.T) {
	inner := jobtest.New(job.Event{})
	attempt := secret.Masker{}.WithToken("abcdef").Attempt(inner)
	attempt.Progress(job.Progress{Step: "abcdef", Message: "abcdef"})
	attempt.Count("abcdef", 1)
	job.Note(attempt, "abcdef")
	err := errors.Join(
		attempt.Checkpoint([]byte(`"abcdef"`)), attempt.Spawn(job.Spec{Input: []byte(`"abcdef"`), Key: "abcdef"}),
		attempt.SaveArtifact("abcdef", iotest.OneByteReader(strings.NewReader("<abcdef>abc"))),
	)
	record := inner.Record()
	if all, _ := json.Marshal(record); err != nil || strings.Contains(string(all), "abcdef") || record.Artifacts["***"] != "<******>abc" {
		t.Errorf("got %s, %v", all, err)
	}
}

func FuzzMaskedJSONIsValidAndHoldsNoSecret(f *testing.F) {
	f.Add(`{"hunter22":["x\u0068unter22\\",-91234567e1,true]}`)
	masker := secret.NewMasker("hunter22", "123456")
	f.Fuzz(func(t *testing.T, document string) {
		if !json.Valid([]byte(document)) {
			t.Skip()
		}
		masked := masker.JSON([]byte(document))
		decoder := json.NewDecoder(bytes.NewReader(masked))
		decoder.UseNumber()
		var value any
		if err := decoder.Decode(&value); err != nil || !json.Valid(masked) {
			t.Fatalf("%s: %v", masked, err)
		}
		if read := fmt.Sprint(value); strings.Contains(read, "hunter22") || strings.Contains(read, "123456") {
			t.Errorf("%s reads as %s", masked, read)
		}
	})
}
