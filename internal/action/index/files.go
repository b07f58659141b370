package index

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
)

// Why a file is left out, beside being a symlink or a submodule. The first two
// show in the tree, and the others in the content.
const (
	skipHuge    = "huge"
	skipOddPath = "odd_path"
	skipEmpty   = "empty"
	skipBinary  = "binary"
	skipNotUTF8 = "non_utf8"
)

const (
	// maxPathBytes keeps a path within what PostgreSQL can index.
	maxPathBytes = 2000
	// One transaction stores about this much.
	filesPerWrite, bytesPerWrite = 500, 4 << 20
)

// file is a row of the manifest.
type file struct{ path, blob, skipped string }

// cutFile is a file on its way to the index.
type cutFile struct {
	file
	chunks []chunk
}

// storeChanges makes the manifest and the chunks those of the commit.
func (r *run) storeChanges(ctx context.Context) error {
	changed, removed, err := r.compare(ctx)
	if err != nil {
		return err
	}
	for paths := range slices.Chunk(removed, filesPerWrite) {
		if err := r.change(ctx, func(w *writer) { w.removeFiles(paths) }); err != nil {
			return err
		}
		if err := r.count(job.Counts{"files_removed": int64(len(paths))}); err != nil {
			return err
		}
	}
	var (
		unread, skipped []file
		blobs           []string
	)
	for _, f := range changed {
		if f.skipped != "" {
			skipped = append(skipped, f)
		} else {
			unread, blobs = append(unread, f), append(blobs, f.blob)
		}
	}
	pile := &pile{run: r, total: len(changed)}
	for _, f := range skipped {
		if err := pile.add(ctx, cutFile{file: f}, 0); err != nil {
			return err
		}
	}
	for content, err := range r.repo.Blobs(ctx, blobs) {
		if err == nil {
			err = pile.add(ctx, r.cut(unread[0], content), len(content))
			unread = unread[1:]
		}
		if err != nil {
			return err
		}
	}
	return pile.store(ctx)
}

// compare lists the commit's files that the manifest lacks, and the paths that only the manifest has.
func (r *run) compare(ctx context.Context) (changed []file, removed []string, _ error) {
	manifest, err := r.db.manifest(ctx)
	if err != nil {
		return nil, nil, err
	}
	for entry, err := range r.repo.Files(ctx, r.commit) {
		if err != nil {
			return nil, nil, err
		}
		if !r.spec.Paths.Match(entry.Path) {
			continue
		}
		f := r.fileOf(entry)
		known := manifest[f.path]
		if slices.Contains([]string{skipEmpty, skipBinary, skipNotUTF8}, known.skipped) {
			known.skipped = "" // The same blob would be skipped again.
		}
		if delete(manifest, f.path); known != f {
			changed = append(changed, f)
		}
	}
	return changed, slices.Sorted(maps.Keys(manifest)), nil
}

func (r *run) fileOf(entry gitrepo.Entry) file {
	f := file{path: entry.Path, blob: entry.ID}
	switch {
	case !utf8.ValidString(f.path) || len(f.path) > maxPathBytes:
		f.path, f.skipped = fmt.Sprintf("%.200q %s", f.path, digest(f.path)), skipOddPath
	case entry.Kind != gitrepo.File:
		f.skipped = string(entry.Kind)
	case entry.Size > int64(r.spec.MaxFileBytes):
		f.skipped = skipHuge
	}
	return f
}

func (r *run) cut(f file, content []byte) cutFile {
	starts := func(prefix string) bool { return bytes.HasPrefix(content, []byte(prefix)) }
	var chunks []chunk
	switch {
	case starts("\xff\xfe") || starts("\xfe\xff"): // UTF-16 has NULs too.
		f.skipped = skipNotUTF8
	case bytes.IndexByte(content, 0) >= 0 || starts("version https://git-lfs.github.com/spec/"):
		f.skipped = skipBinary
	case !utf8.Valid(content):
		f.skipped = skipNotUTF8
	default:
		text := strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
		if chunks = split(f.path, text, r.spec.ChunkBytes); len(chunks) == 0 {
			f.skipped = skipEmpty
		}
	}
	return cutFile{f, chunks}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// pile gathers files until they are worth a transaction.
type pile struct {
	*run
	files              []cutFile
	bytes, done, total int
}

func (p *pile) add(ctx context.Context, f cutFile, size int) error {
	p.files, p.bytes = append(p.files, f), p.bytes+size
	if len(p.files) < filesPerWrite && p.bytes < bytesPerWrite {
		return nil
	}
	return p.store(ctx)
}

func (p *pile) store(ctx context.Context) error {
	if len(p.files) == 0 {
		return nil
	}
	if err := p.change(ctx, func(w *writer) { w.replaceFiles(p.files) }); err != nil {
		return err
	}
	counts := job.Counts{}
	for _, f := range p.files {
		if f.skipped == "" {
			counts["files_indexed"]++
			continue
		}
		counts["skipped_"+f.skipped]++
		job.Note(p.attempt, "skipped %q: %s", f.path, f.skipped)
	}
	p.done, p.files, p.bytes = p.done+len(p.files), nil, 0
	p.attempt.Progress(job.Progress{
		Percent: readingPercent * p.done / p.total, Step: "read", Message: fmt.Sprintf("%d of %d files", p.done, p.total),
	})
	return p.count(counts)
}
