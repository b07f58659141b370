package index

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/retry"
)

const (
	// readingPercent is the part of the progress bar that comes before embedding.
	readingPercent = 5
	// mostInFlight bounds the replies that are in memory at once.
	mostInFlight = 16
	// A request takes this share of a budget, which is then the most that a window can leave unused.
	budgetShares = 25
	// savePatience is how long a stopped attempt may take to store what it has paid for.
	savePatience = 10 * time.Second
)

// embedding is the second step of a run.
type embedding struct {
	*run
	client model.Client
	// batchTokens is the most that one request reserves.
	batchTokens int

	// mu guards the rest, and the database, which has one connection.
	mu sync.Mutex
	// page holds the next texts, and cursor is the digest at which it ends.
	page        []passage
	cursor      string
	done, total int
	failure     error
}

// embedMissing gives a vector to each text that has none.
func (r *run) embedMissing(ctx context.Context) error {
	if r.about.commit != "" {
		return nil // Nothing has changed since a run that finished.
	}
	texts, bytes, err := r.db.countMissing(ctx)
	if err != nil || texts == 0 {
		return err
	}
	limits, err := r.options.Limits(ctx)
	if err != nil {
		return err
	}
	e := &embedding{
		run: r, client: r.options.Client(r.attempt.Token()), total: texts, batchTokens: batchTokens(limits, model.MostTokens(bytes)),
	}
	e.report()
	// The first request goes alone, so that a wrong key or model wastes one reservation and no more.
	if batch := e.next(ctx); batch != nil {
		e.send(ctx, batch)
	}
	workers := mostInFlight
	if limits.Concurrency > 0 {
		workers = min(workers, limits.Concurrency+1) // One more waits at the gate, while a reply is stored.
	}
	var group sync.WaitGroup
	for range workers {
		// A failure stops new requests only: those in flight are paid for, and are kept.
		group.Go(func() {
			for batch := e.next(ctx); batch != nil; batch = e.next(ctx) {
				e.send(ctx, batch)
			}
		})
	}
	group.Wait()
	return e.failure
}

// batchTokens sizes requests for an amount of work, both as they are reserved.
// They are small enough to fill a budget, unless a rate would then run out first.
func batchTokens(limits gate.Limits, work int) int {
	size := float64(model.MostTokens(model.MaxEmbedBytes))
	rates := limits.Rates
	if limits.MinDelay > 0 {
		rates = append([]gate.Rate{{Count: 1, Per: limits.MinDelay}}, rates...)
	}
	for _, budget := range limits.Budgets {
		share := float64(budget.Count) / budgetShares
		// About half of what is reserved is spent.
		span := float64(work) / 2 / float64(budget.Count) * float64(budget.Per)
		for _, rate := range rates {
			requests := float64(rate.Count) * math.Max(1, span/float64(rate.Per))
			share = max(share, 1.25*float64(work)/requests)
		}
		size = min(size, share, float64(budget.Count)/2)
	}
	return int(size)
}

// next takes the texts for one request, or none when the work is over.
func (e *embedding) next(ctx context.Context) (batch []passage) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for tokens := 0; e.failure == nil && len(batch) < e.spec.Batch; e.page = e.page[1:] {
		if len(e.page) == 0 {
			if e.page, e.failure = e.db.missing(ctx, e.cursor); len(e.page) == 0 {
				break
			}
			e.cursor = e.page[len(e.page)-1].digest
		}
		if tokens += model.MostTokens(len(e.page[0].text)); tokens > e.batchTokens && batch != nil {
			break
		}
		batch = append(batch, e.page[0])
	}
	if e.failure != nil {
		return nil
	}
	return batch
}

func (e *embedding) send(ctx context.Context, batch []passage) {
	texts := make([]string, len(batch))
	for i, p := range batch {
		texts[i] = p.text
	}
	vectors, err := e.client.Embed(ctx, model.Embedder{Model: e.spec.Model, Dimensions: e.spec.Dimensions}, texts)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), savePatience)
		defer cancel()
		err = e.save(ctx, batch, vectors)
	} else if kind := retry.Judge(err).Kind; kind == "http 400" || kind == "http 413" {
		err = fmt.Errorf("%w; if the provider takes shorter or fewer inputs, lower chunk_bytes or batch", err)
	}
	if e.failure == nil {
		e.failure = err
	}
}

func (e *embedding) save(ctx context.Context, batch []passage, vectors []model.Vector) error {
	first, length := e.about.length == 0, vectors[0].Len()
	if !first && length != e.about.length {
		return otherLength(e.about, length)
	}
	e.about.length = length
	err := e.change(ctx, func(w *writer) {
		if first {
			w.dialect.fixLength(w, length)
		}
		w.addVectors(batch, vectors)
	})
	if err != nil {
		return err
	}
	e.done += len(batch)
	e.report()
	return e.count(job.Counts{"vectors": int64(len(batch))})
}

func (e *embedding) report() {
	e.attempt.Progress(job.Progress{
		Percent: readingPercent + (100-readingPercent)*e.done/e.total, Step: "embed", Message: fmt.Sprintf("%d of %d chunks", e.done, e.total),
	})
}

func otherLength(index about, length int) error {
	return fmt.Errorf("model %s now gives %d dimensions, and the index has %d: name the model that the upstream really serves, or delete the index",
		index.embedder.Model, length, index.length)
}
