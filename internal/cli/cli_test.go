package cli

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func everyCommand(parent *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{parent}
	for _, child := range parent.Commands() {
		if child.Name() != "completion" {
			commands = append(commands, everyCommand(child)...)
		}
	}
	return commands
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	invocation := regexp.MustCompile(`(?m)(?:^|\|) +ecluse ([^|>#\n]*)`)
	word := regexp.MustCompile(`"[^"]*"|'[^']*'|(?:\$\([^)]*\)|\S)+`)
	for _, command := range everyCommand(new(cli).root()) {
		examples := invocation.FindAllStringSubmatch(command.Example, -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for _, example := range examples {
			found, args, err := new(cli).root().Find(word.FindAllString(example[1], -1))
			if err == nil {
				err = found.ParseFlags(args)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil {
				t.Errorf("ecluse %s: %v", example[1], err)
			}
		}
	}
}

func TestAHintLeadsToTheSameDataAndHoldsNoPassword(t *testing.T) {
	c := cli{typed: options{configs: []string{"it's here.yaml"}, data: "state", database: "postgres://u:secret@db/x"}}
	want := `ecluse resume b1 -c 'it'\''s here.yaml' --data state --database URL`
	if got := c.hint("resume", job.BatchID(1)).String(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAListPagesUpToItsLimit(t *testing.T) {
	numbers := make([]int, 2500)
	for i := range numbers {
		numbers[i] = i
	}
	list := pager[int](func(page service.Page) (service.List[int], error) {
		start, _ := strconv.Atoi(page.Cursor)
		if end := start + min(page.Limit, service.MaxPageSize); end < len(numbers) {
			return service.List[int]{Items: numbers[start:end], Next: strconv.Itoa(end)}, nil
		}
		return service.List[int]{Items: numbers[start:]}, nil
	})
	for limit, want := range map[int]int{0: 2500, 1: 1, 1000: 1000, 1001: 1001, 9000: 2500} {
		if got, err := list.first(limit); err != nil || !slices.Equal(got, numbers[:want]) {
			t.Errorf("limit %d: %d items, %v", limit, len(got), err)
		}
	}
}

func TestMoreJobsThanOneWatchMayNameAreFollowedInTurn(t *testing.T) {
	var ids []job.ID
	for id := range job.ID(service.MaxFollowed + 1) {
		ids = append(ids, id+1)
	}
	w := newWork(nil, ids)
	request := w.open()
	for _, id := range request.Jobs {
		w.see(job.Job{ID: id, State: job.Succeeded})
	}
	w.see(job.Job{ID: 1, State: job.Failed, FollowUp: &job.FollowUp{ID: 5000}})
	if next := w.open().Jobs; !w.settled(request) || !slices.Equal(next, []job.ID{service.MaxFollowed + 1, 5000}) {
		t.Errorf("after %d jobs, the next are %v", len(request.Jobs), next)
	}
}

func TestAPipeGetsSparseProgressWithTheTimeLeft(t *testing.T) {
	const total = 3600
	var out strings.Builder
	w := newWork(nil, nil)
	display := newProgress(terminal.NewWriter(&out, func(string) string { return "" }), w)
	for second := range int64(total) {
		w.batches[1] = job.Batch{Total: total, Succeeded: second, Queued: total - second}
		display.draw(display.began.Add(time.Duration(second) * time.Second))
	}
	lines := strings.Split(out.String(), "\n")
	if len(lines) < 50 || len(lines) > 70 || lines[1] != "8/3,600 done · about 59m52s left" {
		t.Errorf("%d lines: %q", len(lines), lines)
	}
	if left := display.timeLeft(display.began.Add(2*time.Hour), 100); left != "" {
		t.Errorf("after an hour's stall: %s", left)
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0ms", 250 * time.Millisecond: "250ms", 1240 * time.Millisecond: "1.2s", 59700 * time.Millisecond: "1m00s",
		42 * time.Second: "42s", 25*time.Hour + 5*time.Minute: "25h05m", 75 * time.Hour: "3d3h",
	} {
		if got := span(d); got != want {
			t.Errorf("span(%s) = %s, want %s", d, got, want)
		}
	}
}
