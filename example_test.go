package ecluse_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/limit"
	"github.com/ecluse/ecluse/retry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scratch opens an engine on a store that done removes.
func scratch(ctx context.Context) (engine *ecluse.Engine, done func()) {
	dir := must(os.MkdirTemp("", "ecluse"))
	engine = must(ecluse.Open(ctx, ecluse.Config{Database: filepath.Join(dir, "jobs.db")}))
	return engine, func() {
		engine.Close(ctx)
		os.RemoveAll(dir)
	}
}

func Example() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	shout := must(engine.Handle(ctx, "shout", func(_ context.Context, job *ecluse.Job[string]) (string, error) {
		return strings.ToUpper(job.Input), nil
	}))
	fmt.Println(shout.Do(ctx, "hello"))
	// Output: HELLO <nil>
}

// Programs that share a store keep apart by their project.
func ExampleOpen() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "ecluse"))
	defer os.RemoveAll(dir)
	engine := must(ecluse.Open(ctx, ecluse.Config{
		Database: filepath.Join(dir, "jobs.db"),
		Project:  "billing",
		Logger:   slog.New(slog.NewJSONHandler(os.Stderr, nil)),
		Keep:     7 * 24 * time.Hour,
		Archive:  filepath.Join(dir, "archive"),
	}))
	fmt.Println(engine.Close(ctx))
	// Output: <nil>
}

// A refusal pauses the whole queue, and costs the job no attempt.
func ExampleHook_SubmitBatch() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	provider := must(engine.Queue(ctx, "provider", limit.Limits{
		Concurrency: 4, Rates: []limit.Rate{{Count: 500, Per: time.Minute}},
	}))
	quick := retry.Default()
	quick.Base = 10 * time.Millisecond
	embed := must(engine.Handle(ctx, "embed", func(_ context.Context, job *ecluse.Job[string]) (any, error) {
		if job.Input == "b.md" && job.Attempt == 1 {
			return nil, retry.Throttled(errors.New("429 Too Many Requests"), 20*time.Millisecond)
		}
		job.Count("vectors", 12)
		return nil, nil
	}, ecluse.On(provider), ecluse.Retry(quick)))

	batch := must(embed.SubmitBatch(ctx, slices.Values([]string{"a.md", "b.md", "c.md"}), nil))
	status := must(batch.Wait(ctx))
	fmt.Println(status.Succeeded, "succeeded,", status.Throttled, "throttled,", status.Counts["vectors"], "vectors")
	// Output: 3 succeeded, 1 throttled, 36 vectors
}

// The clean-up learns from the checkpoint how far the cancelled job had come.
func ExampleOnCancel() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	undo := must(engine.Handle(ctx, "undo", func(_ context.Context, job *ecluse.Job[any]) (string, error) {
		return fmt.Sprintf("dropped %s parts of %s", job.Cause.Job.Checkpoint, job.Cause.Job.Input), nil
	}))
	upload := must(engine.Handle(ctx, "upload", func(ctx context.Context, job *ecluse.Job[string]) (any, error) {
		if err := job.Checkpoint(2); err != nil {
			return nil, err
		}
		job.Progress(40, "upload", "2 of 5 parts")
		<-ctx.Done()
		return nil, ctx.Err()
	}, ecluse.OnCancel(undo)))

	ticket := must(upload.Submit(ctx, "video.mp4"))
	for status, err := range ticket.Watch(ctx) {
		switch {
		case err != nil:
			panic(err)
		case status.State == ecluse.Running && status.Percent == 40:
			fmt.Println(status.Message, ticket.Cancel(ctx))
		case status.State == ecluse.Cancelled:
			fmt.Println(undo.Ticket(status.FollowUp).Wait(ctx))
		}
	}
	// Output:
	// 2 of 5 parts <nil>
	// dropped 2 parts of "video.mp4" <nil>
}

// One job finds the files, others join its batch to do them, and a last one reports.
func ExampleJob_Spawn() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	upload := must(engine.Handle(ctx, "upload", func(_ context.Context, job *ecluse.Job[string]) (any, error) {
		job.Count("files", 1)
		return nil, nil
	}))
	report := must(engine.Handle(ctx, "report", func(_ context.Context, job *ecluse.Job[any]) (any, error) {
		fmt.Printf("%d files, after %s\n", job.Cause.Batch.Counts["files"], job.Cause.Results[0])
		return nil, nil
	}))
	list := must(engine.Handle(ctx, "list", func(_ context.Context, job *ecluse.Job[string]) (string, error) {
		return "listing " + job.Input, errors.Join(
			job.Spawn(upload, "index.md", ecluse.Priority(1)),
			job.Spawn(upload, "guide.md", ecluse.Key(job.Input)))
	}, ecluse.Then(report)))

	batch := must(list.SubmitBatch(ctx, slices.Values([]string{"docs"}), nil))
	status := must(engine.Batch(batch.ID).Wait(ctx))
	fmt.Println(status.State == ecluse.Succeeded, status.Total)
	// Output:
	// 2 files, after "listing docs"
	// true 3
}

// A failed job is kept with its error, and can be run again once the cause is mended.
func ExampleEngine_Retry() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	send := must(engine.Handle(ctx, "send", func(_ context.Context, job *ecluse.Job[string]) (string, error) {
		if job.Attempt == 1 {
			return "", errors.New("the key has expired")
		}
		return "sent", nil
	}))
	ticket := must(send.Submit(ctx, "invoice 7", ecluse.IdempotencyKey("invoice-7")))
	_, err := ticket.Wait(ctx)
	if failure, ok := errors.AsType[*ecluse.JobError](err); ok {
		fmt.Println(failure.Status.Error)
	}

	fmt.Println(engine.Retry(ctx, ecluse.Filter{Hook: "send", States: []ecluse.State{ecluse.Failed}}))
	fmt.Println(ticket.Wait(ctx))
	// Output:
	// the key has expired
	// 1 <nil>
	// sent <nil>
}

func ExampleEngine_Cancel() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	remind := must(engine.Handle[string, any](ctx, "remind", nil))
	ticket := must(remind.Submit(ctx, "renew the domain", ecluse.RunAt(time.Now().Add(24*time.Hour))))
	open := ecluse.Filter{Hook: "remind", States: []ecluse.State{ecluse.Queued, ecluse.Running, ecluse.Cancelling}}
	for _, status := range must(engine.Jobs(ctx, open, 10)) {
		fmt.Printf("%s is %s\n", status.Input, status.State)
	}

	fmt.Println(must(engine.Cancel(ctx, open)).Removed, "removed, and now", must(ticket.Status(ctx)).State)
	_, err := ticket.Wait(ctx)
	fmt.Println(errors.Is(err, ecluse.ErrCancelled))
	// Output:
	// "renew the domain" is queued
	// 1 removed, and now cancelled
	// true
}

// Any hook can be given a schedule while the program runs.
func ExampleHook_SetSchedule() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	report := must(engine.Handle[any, any](ctx, "report", nil))
	fmt.Println(report.SetSchedule(ctx, ecluse.Calendar{Every: "1 month", Start: "2100-01-31 09:00"}, "month end"))
	for _, date := range must(report.NextDates(ctx, 3)) {
		fmt.Println(date.Format(time.DateOnly))
	}
	// Output:
	// <nil>
	// 2100-01-31
	// 2100-02-28
	// 2100-03-31
}
