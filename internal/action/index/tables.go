package index

import (
	"context"
	"errors"

	"github.com/ecluse/ecluse/internal/model"
)

// schema has no IF NOT EXISTS, so that someone else's table of the same name is never taken over.
func schema() []string {
	return []string{
		"CREATE TABLE {files} (path text PRIMARY KEY, blob_id text NOT NULL, skipped text NOT NULL)",
		`CREATE TABLE {chunks} (path text NOT NULL, position integer NOT NULL, first_line integer NOT NULL,
			last_line integer NOT NULL, digest text NOT NULL, content text NOT NULL, PRIMARY KEY (path, position))`,
		"CREATE INDEX {chunks_digest} ON {chunks} (digest)",
		"CREATE TABLE {vectors} (digest text PRIMARY KEY, embedding {vector} NOT NULL)",
		`CREATE TABLE {about} (model text NOT NULL, asked_dimensions integer NOT NULL, dimensions integer NOT NULL,
			chunk_bytes integer NOT NULL, commit_id text NOT NULL)`,
		"INSERT INTO {about} VALUES ('', 0, 0, 0, '')",
	}
}

// about is the one row that says how the index was made.
type about struct {
	embedder model.Embedder
	// length is that of every vector, and zero before the first.
	length     int
	chunkBytes int
	// commit is what the index equals. It is empty while an update is unfinished.
	commit string
}

func (d *database) createOrRead(ctx context.Context) (about, error) {
	state, found, err := d.about(ctx)
	if found || err != nil {
		return state, err
	}
	return state, d.write(ctx, func(w *writer) {
		d.dialect.prepare(w)
		for _, statement := range schema() {
			w.exec(statement)
		}
	})
}

func (d *database) about(ctx context.Context) (_ about, found bool, err error) {
	if found, err = d.dialect.exists(ctx, d.conn); !found {
		return about{}, false, d.explain(err)
	}
	rows, err := d.query(ctx, func(a *about) []any {
		return []any{&a.embedder.Model, &a.embedder.Dimensions, &a.length, &a.chunkBytes, &a.commit}
	}, "SELECT model, asked_dimensions, dimensions, chunk_bytes, commit_id FROM {about}")
	if err == nil && len(rows) != 1 {
		err = d.explain(errors.New("its about table does not have one row: delete the index, and it will be built again"))
	}
	if err != nil {
		return about{}, false, err
	}
	return rows[0], true, nil
}

func (w *writer) saveAbout(a about) {
	w.exec("UPDATE {about} SET model = ?, asked_dimensions = ?, dimensions = ?, chunk_bytes = ?, commit_id = ?",
		a.embedder.Model, a.embedder.Dimensions, a.length, a.chunkBytes, a.commit)
}

func (d *database) manifest(ctx context.Context) (map[string]file, error) {
	files, err := d.query(ctx, func(f *file) []any { return []any{&f.path, &f.blob, &f.skipped} }, "SELECT path, blob_id, skipped FROM {files}")
	manifest := make(map[string]file, len(files))
	for _, f := range files {
		manifest[f.path] = f
	}
	return manifest, err
}

func (w *writer) removeFiles(paths []string) {
	var values []any
	for _, path := range paths {
		values = append(values, path)
	}
	w.execAll("DELETE FROM {chunks} WHERE path IN (%s)", 1, values)
	w.execAll("DELETE FROM {files} WHERE path IN (%s)", 1, values)
}

func (w *writer) replaceFiles(files []cutFile) {
	var (
		paths            []string
		manifest, chunks []any
	)
	for _, f := range files {
		paths, manifest = append(paths, f.path), append(manifest, f.path, f.blob, f.skipped)
		for i, c := range f.chunks {
			chunks = append(chunks, f.path, i+1, c.firstLine, c.lastLine, digest(c.text), c.text)
		}
	}
	w.removeFiles(paths)
	w.execAll("INSERT INTO {files} (path, blob_id, skipped) VALUES %s", 3, manifest)
	w.execAll("INSERT INTO {chunks} (path, position, first_line, last_line, digest, content) VALUES %s", 6, chunks)
}

// passage is a text to embed, however many chunks hold it.
type passage struct{ digest, text string }

const lacksVector = "NOT EXISTS (SELECT 1 FROM {vectors} v WHERE v.digest = c.digest)"

func (d *database) countMissing(ctx context.Context) (texts, bytes int, err error) {
	_, err = d.query(ctx, func(*struct{}) []any { return []any{&texts, &bytes} },
		"SELECT count(*), coalesce(sum(size), 0) FROM (SELECT min(octet_length(content)) AS size FROM {chunks} c WHERE "+
			lacksVector+" GROUP BY digest) AS texts")
	return texts, bytes, err
}

// missing lists the next texts after a digest that have no vector.
func (d *database) missing(ctx context.Context, after string) ([]passage, error) {
	return d.query(ctx, func(p *passage) []any { return []any{&p.digest, &p.text} },
		"SELECT digest, min(content) FROM {chunks} c WHERE digest > ? AND "+lacksVector+" GROUP BY digest ORDER BY digest LIMIT 500", after)
}

func (w *writer) addVectors(passages []passage, vectors []model.Vector) {
	var values []any
	for i, p := range passages {
		values = append(values, p.digest, w.dialect.vector(vectors[i]))
	}
	w.execAll("INSERT INTO {vectors} (digest, embedding) VALUES %s", 2, values)
}

func (d *database) summarise(ctx context.Context) (Summary, error) {
	type tally struct {
		skipped string
		files   int64
	}
	summary := Summary{Skipped: map[string]int64{}}
	tallies, err := d.query(ctx, func(t *tally) []any { return []any{&t.skipped, &t.files} },
		"SELECT skipped, count(*) FROM {files} GROUP BY skipped")
	if err != nil {
		return summary, err
	}
	for _, t := range tallies {
		if t.skipped == "" {
			summary.Files = t.files
		} else {
			summary.Skipped[t.skipped] = t.files
		}
	}
	_, err = d.query(ctx, func(*struct{}) []any { return []any{&summary.Chunks} }, "SELECT count(*) FROM {chunks}")
	return summary, err
}
