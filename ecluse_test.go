package ecluse_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/eclusetest"
	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/retry"
)

func double(_ context.Context, job *ecluse.Job[int]) (int, error) { return 2 * job.Input, nil }

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestDoCancelsItsJobWithItsContextAndWaitDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := eclusetest.Open(t)
		slow := must(engine.Handle(t.Context(), "slow", func(ctx context.Context, job *ecluse.Job[int]) (int, error) {
			select {
			case <-ctx.Done():
				return 0, ctx.Err()
			case <-time.After(time.Minute):
				return job.Input, nil
			}
		}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		kept := must(slow.Submit(ctx, 1))
		_, err := slow.Do(ctx, 2)
		expect(t, errors.Is(err, context.DeadlineExceeded), "true")
		_, err = kept.Wait(ctx)
		expect(t, errors.Is(err, context.DeadlineExceeded), "true")

		expect(t, must(kept.Wait(t.Context())), "1")
		_, err = slow.Ticket(must(engine.Jobs(t.Context(), ecluse.Filter{Partial: true}, 10))[0].ID).Wait(t.Context())
		expect(t, errors.Is(err, ecluse.ErrCancelled), "true")
	})
}

func TestOneProgramSubmitsAndALaterOneResumesFromACheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, config := t.Context(), ecluse.Config{Database: filepath.Join(t.TempDir(), "jobs.db")}
		pages := func(ctx context.Context, job *ecluse.Job[int]) (int, error) {
			var from int
			if err := job.Restore(&from); err != nil || from > 0 {
				return from, err
			}
			_ = job.Checkpoint(job.Input)
			<-ctx.Done()
			return 0, ctx.Err()
		}
		producer := must(ecluse.Open(ctx, config))
		defer producer.Close(ctx)
		remote := must(producer.Handle[int, int](ctx, "pages", nil))
		ticket := must(remote.Submit(ctx, 7, ecluse.IdempotencyKey("once")))
		expect(t, must(remote.Submit(ctx, 7, ecluse.IdempotencyKey("once"))).ID, string(ticket.ID))
		for range 2 {
			worker := must(ecluse.Open(ctx, config))
			must(worker.Handle(ctx, "pages", pages))
			soon, cancel := context.WithTimeout(ctx, time.Second)
			time.Sleep(time.Second)
			expect(t, worker.Close(soon), "<nil>")
			cancel()
		}
		expect(t, must(ticket.Wait(ctx)), "7")
	})
}

func TestSpawnsJoinTheBatchAndThenGetsItsResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, engine := t.Context(), eclusetest.Open(t)
		leaf := must(engine.Handle(ctx, "leaf", double))
		var merged atomic.Int64
		merge := must(engine.Handle(ctx, "merge", func(_ context.Context, job *ecluse.Job[any]) (any, error) {
			expect(t, fmt.Sprintf("%s", job.Cause.Results), "[1 2]")
			return merged.Add(1), nil
		}))
		split := must(engine.Handle(ctx, "split", func(_ context.Context, job *ecluse.Job[int]) (int, error) {
			return job.Input, job.Spawn(leaf, job.Input, ecluse.Priority(1))
		}, ecluse.Then(merge)))
		var last ecluse.BatchStatus
		for status, err := range must(split.SubmitBatch(ctx, slices.Values([]int{1, 2}), nil)).Watch(ctx) {
			last = must(status, err)
		}
		expect(t, fmt.Sprint(last.State, last.Succeeded, merged.Load()), "succeeded4 1")
	})
}

func TestFollowUpsOfALoneJobAreToldOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, engine := t.Context(), eclusetest.Open(t)
		causes := make(chan *ecluse.Cause, 1)
		note := must(engine.Handle(ctx, "note", func(_ context.Context, job *ecluse.Job[any]) (any, error) {
			causes <- job.Cause
			return nil, nil
		}))
		parse := must(engine.Handle(ctx, "parse", func(_ context.Context, job *ecluse.Job[string]) (int, error) {
			return strconv.Atoi(job.Input)
		}, ecluse.Then(note), ecluse.OnFailure(note)))

		must(parse.Submit(ctx, "7"))
		expect(t, fmt.Sprintf("%s", (<-causes).Results), "[7]")
		ticket := must(parse.Submit(ctx, "seven"))
		failed := (<-causes).Job
		expect(t, fmt.Sprintf("%s %s %s", failed.ID, failed.State, failed.Input), string(ticket.ID)+` failed "seven"`)
		expect(t, failed.Error, "invalid syntax")
	})
}

func TestAScheduleLastsAsLongAsTheProgramDeclaresIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, config := t.Context(), ecluse.Config{Database: filepath.Join(t.TempDir(), "jobs.db")}
		var runs atomic.Int64
		tick := func(context.Context, *ecluse.Job[any]) (any, error) { return runs.Add(1), nil }
		for _, options := range [][]ecluse.HookOption{{ecluse.Schedule(ecluse.Calendar{Every: "1 minute"})}, nil} {
			engine := must(ecluse.Open(ctx, config))
			must(engine.Handle(ctx, "other", double))
			must(engine.Handle(ctx, "tick", tick, options...))
			time.Sleep(200 * time.Second)
			expect(t, engine.Close(ctx), "<nil>")
			expect(t, runs.Load(), "3")
		}
	})
}

func TestAProgramChangesItsOwnSchedules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, config := t.Context(), ecluse.Config{Database: filepath.Join(t.TempDir(), "jobs.db")}
		engine := must(ecluse.Open(ctx, config))
		defer engine.Close(ctx)
		config.Project = "other"
		other := must(ecluse.Open(ctx, config))
		defer other.Close(ctx)
		must(other.Handle(ctx, "tick", double, ecluse.Schedule(ecluse.Calendar{Every: "1 day"})))
		var runs atomic.Int64
		tick := must(engine.Handle(ctx, "tick", func(context.Context, *ecluse.Job[any]) (any, error) { return runs.Add(1), nil },
			ecluse.Schedule(ecluse.Calendar{Every: "1 hour"})))
		after := func(change error) (state string) {
			expect(t, change, "<nil>")
			synctest.Sleep(200 * time.Second)
			for _, s := range must(engine.Schedules(ctx)) {
				state += fmt.Sprintf("%s: %s, overridden %t, paused %t; ", s.Hook, s.Calendar.Every, s.Overridden, s.Paused)
			}
			return fmt.Sprintf("[%s%d runs]", state, runs.Load())
		}
		expect(t, after(tick.SetSchedule(ctx, ecluse.Calendar{Every: "1 minute"}, "")), "[tick: 1 minute, overridden true, paused false; 3 runs]")
		expect(t, after(tick.PauseSchedule(ctx, "")), "[tick: 1 minute, overridden true, paused true; 3 runs]")
		expect(t, after(tick.ResumeSchedule(ctx, "")), "[tick: 1 minute, overridden true, paused false; 7 runs]")
		expect(t, after(tick.ResetSchedule(ctx, "")), "[tick: 1 hour, overridden false, paused false; 7 runs]")
		expect(t, must(engine.Schedules(ctx))[0].NextAt.Equal(must(tick.NextDates(ctx, 1))[0]), "true")
		expect(t, tick.SetSchedule(ctx, ecluse.Calendar{Timezone: "Mars/Base"}, ""), "Mars/Base")
	})
}

func TestMistakesAreNamed(t *testing.T) {
	ctx, engine := t.Context(), eclusetest.Open(t)
	handle := func(name string, options ...ecluse.HookOption) error {
		_, err := engine.Handle(ctx, name, double, options...)
		return err
	}
	expect(t, handle("fine"), "<nil>")
	expect(t, handle("fine"), "already has a handler")
	expect(t, handle("a/b"), "is not a name")
	expect(t, handle("policy", ecluse.Retry(retry.Policy{Attempts: 5})), "start from retry.Default()")
	expect(t, handle("dates", ecluse.Schedule(ecluse.Calendar{At: "03/04/2027 09:00"})), "03/04/2027")
	_, err := engine.Queue(ctx, "q", limit.Limits{Concurrency: -1})
	expect(t, err, "negative")
	_, err = engine.Cancel(ctx, ecluse.Filter{})
	expect(t, err, "say which jobs")
	_, err = engine.Cancel(ctx, ecluse.Filter{Hook: "fine", IDs: []ecluse.ID{""}})
	expect(t, err, "is not a job id")
	_, err = engine.Cancel(ctx, ecluse.Filter{Hook: "fine", Batch: "7"})
	expect(t, err, "is not a batch id")
	_, err = engine.Batch("7").Wait(ctx)
	expect(t, err, "is not a batch id")
	remote := must(engine.Handle[int, int](ctx, "remote", nil))
	expect(t, (&ecluse.Job[int]{}).Spawn(remote, 1, ecluse.IdempotencyKey("k")), "take no IdempotencyKey")
	_, err = ecluse.Open(ctx, ecluse.Config{})
	expect(t, err, "set Database")
}

func TestAHandlerMayReturnTheVerdictOnAReplyAsItIs(t *testing.T) {
	call := func(_ context.Context, job *ecluse.Job[int]) (string, error) {
		return "stored", retry.JudgeResponse(&http.Response{StatusCode: job.Input}, nil)
	}
	expect(t, eclusetest.Run(t, call, http.StatusOK).Result, "stored")
	expect(t, eclusetest.Run(t, call, http.StatusBadGateway).Verdict, "transient")
}

func TestRunReportsOneAttempt(t *testing.T) {
	expect(t, eclusetest.Run(t, double, 21).Result, "42")
	outcome := eclusetest.Run(t, func(_ context.Context, job *ecluse.Job[int]) (int, error) {
		job.Count("pages", 3)
		job.Observe(http.Header{})
		return 0, retry.Throttled(errors.New("slow down"), time.Hour)
	}, 1)
	expect(t, fmt.Sprint(outcome.Verdict, " ", outcome.Err, " ", outcome.Status.Counts), "throttled slow down map[pages:3]")
}

func TestTheLibraryLinksNoCommandLineConsoleOrModelSDK(t *testing.T) {
	linked := string(must(exec.Command("go", "list", "-deps", ".").Output()))
	expect(t, linked, "internal/engine")
	for _, unwanted := range []string{"cobra", "internal/console", "openai", "huma/v2", "yaml", "internal/gitrepo"} {
		if strings.Contains(linked, unwanted) {
			t.Errorf("package ecluse links %s", unwanted)
		}
	}
}
