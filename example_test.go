package ecluse_test

import (
	"context"
	"errors"
	"fmt"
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

	shout := must(ecluse.Handle(ctx, engine, "shout", func(_ context.Context, job *ecluse.Job[string]) (string, error) {
		return strings.ToUpper(job.Input), nil
	}))
	fmt.Println(shout.Do(ctx, "hello"))
	// Output: HELLO <nil>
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
	embed := must(ecluse.Handle(ctx, engine, "embed", func(_ context.Context, job *ecluse.Job[string]) (any, error) {
		if job.Input == "b.md" && job.Attempt == 1 {
			return nil, retry.Throttled(errors.New("429 Too Many Requests"), 20*time.Millisecond)
		}
		job.Count("vectors", 12)
		return nil, nil
	}, ecluse.On(provider), ecluse.Retry(quick)))

	batch := must(embed.SubmitBatch(ctx, slices.Values([]string{"a.md", "b.md", "c.md"}), nil))
	status := must(batch.Wait(ctx))
	fmt.Println(status.Succeeded, "succeeded,", status.Usage.Throttled, "throttled,", status.Counts["vectors"], "vectors")
	// Output: 3 succeeded, 1 throttled, 36 vectors
}

// The clean-up learns from the checkpoint how far the cancelled job had come.
func ExampleOnCancel() {
	ctx := context.Background()
	engine, done := scratch(ctx)
	defer done()

	undo := must(ecluse.Handle(ctx, engine, "undo", func(_ context.Context, job *ecluse.Job[any]) (string, error) {
		return fmt.Sprintf("dropped %s parts of %s", job.Cause.Job.Checkpoint, job.Cause.Job.Input), nil
	}))
	upload := must(ecluse.Handle(ctx, engine, "upload", func(ctx context.Context, job *ecluse.Job[string]) (any, error) {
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
			fmt.Println(undo.Ticket(status.FollowUp.ID).Wait(ctx))
		}
	}
	// Output:
	// 2 of 5 parts <nil>
	// dropped 2 parts of "video.mp4" <nil>
}
