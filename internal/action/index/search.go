package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"

	"github.com/ecluse/ecluse/internal/model"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

const nearest = `SELECT path, first_line, last_line, content, distance FROM (
		SELECT digest, {distance} AS distance FROM {vectors} v
		WHERE EXISTS (SELECT 1 FROM {chunks} c WHERE c.digest = v.digest) ORDER BY distance NULLS LAST LIMIT ?
	) AS near JOIN {chunks} USING (digest) ORDER BY distance NULLS LAST, path, position LIMIT ?`

// Search finds the chunks nearest to a question, which it embeds with the model
// that made the index. It takes no lock, so it works during a run.
func (a *Action) Search(ctx context.Context, token, question string, limit int) (service.SearchResult, error) {
	found, err := a.search(ctx, token, question, limit)
	if err != nil && problem.KindOf(err) == "" {
		err = problem.New(problem.Unavailable, "%w", a.masker.Error(err))
	}
	return found, err
}

func (a *Action) search(ctx context.Context, token, question string, limit int) (found service.SearchResult, _ error) {
	empty := problem.New(problem.Conflict, "the index of hook %s is empty: fill it with `ecluse run %[1]s`", a.hook)
	if _, err := os.Stat(a.file()); a.spec.Postgres == "" && errors.Is(err, fs.ErrNotExist) {
		return found, empty
	}
	db, err := a.open(ctx)
	if err != nil {
		return found, err
	}
	defer db.close()
	state, _, err := db.about(ctx)
	if err != nil {
		return found, err
	} else if state.length == 0 {
		return found, empty
	}
	vectors, err := a.options.Client(token).Embed(ctx, state.embedder, []string{question})
	if err != nil {
		return found, fmt.Errorf("the question could not be embedded: %w", err)
	} else if vectors[0].Len() != state.length {
		return found, otherLength(state, vectors[0].Len())
	}
	found = service.SearchResult{Model: state.embedder.Model, Commit: state.commit}
	found.Matches, err = db.nearest(ctx, vectors[0], limit)
	return found, err
}

func (d *database) nearest(ctx context.Context, vector model.Vector, limit int) ([]service.Match, error) {
	type row struct {
		service.Match
		distance sql.NullFloat64
	}
	rows, err := d.query(ctx, func(r *row) []any { return []any{&r.Path, &r.FirstLine, &r.LastLine, &r.Text, &r.distance} },
		nearest, d.dialect.vector(vector), limit, limit)
	matches := []service.Match{}
	for _, r := range rows {
		// A vector of zeros has no direction, and so no distance.
		if r.distance.Valid && !math.IsNaN(r.distance.Float64) {
			r.Score = math.Round((1-r.distance.Float64)*1e4) / 1e4
		}
		matches = append(matches, r.Match)
	}
	return matches, err
}
