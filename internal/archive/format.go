package archive

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
	"unicode/utf8"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
)

// The version of the format, and the entries of a file.
const (
	version       = 1
	manifestEntry = "manifest.json"
	recordsEntry  = "records.jsonl"
)

func artifactEntry(id job.ID, name string) string { return "artifacts/" + id.String() + "/" + name }

type manifest struct {
	Format  int    `json:"format"`
	Kind    kind   `json:"kind"`
	Project string `json:"project"`
	Records int    `json:"records"`
}

// Job is the record of a job. Its log is text, unless that would change a byte of it.
type Job struct {
	service.Detail
	LogText  string `json:"log,omitempty"`
	LogBytes []byte `json:"log_base64,omitempty"`
}

// Log is the job's whole log.
func (j *Job) Log() []byte { return append([]byte(j.LogText), j.LogBytes...) }

func (j *Job) setLog(log []byte) {
	if utf8.Valid(log) {
		j.LogText = string(log)
	} else {
		j.LogBytes = log
	}
}

// writer fills a file: records first, then artifacts. Its first failure sticks.
type writer struct {
	zip   *zip.Writer
	now   time.Time
	entry io.Writer
	// ids are those of the records, and size counts bytes before compression.
	ids  []int64
	size int64
	err  error
}

func newWriter(to io.Writer, now time.Time) *writer {
	w := &writer{zip: zip.NewWriter(to), now: now}
	w.begin(recordsEntry)
	return w
}

func (w *writer) begin(name string) {
	if w.err == nil {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.now}
		header.SetMode(0o600)
		w.entry, w.err = w.zip.CreateHeader(header)
	}
}

func (w *writer) Write(data []byte) (int, error) {
	if w.err == nil {
		w.size += int64(len(data))
		_, w.err = w.entry.Write(data)
	}
	return len(data), w.err
}

func (w *writer) encode(value any) { w.fail(plainjson.WriteLine(w, value)) }

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *writer) record(id int64, record any) {
	w.ids = append(w.ids, id)
	w.encode(record)
}

func (w *writer) close(k kind, project string) error {
	w.begin(manifestEntry)
	w.encode(manifest{Format: version, Kind: k, Project: project, Records: len(w.ids)})
	w.fail(w.zip.Close())
	return w.err
}

// open returns a file wherever it is on its way, or nil if it is another node's.
func (a Archive) open(f file) (*zip.ReadCloser, error) {
	for _, path := range []string{a.place(f), a.pending(f), a.place(f)} {
		opened, err := zip.OpenReader(path)
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, unreadable(f, err)
		}
		if err := checkVersion(f, opened); err != nil {
			return nil, errors.Join(err, opened.Close())
		}
		return opened, nil
	}
	return nil, nil
}

func checkVersion(f file, opened fs.FS) error {
	var m manifest
	data, err := fs.ReadFile(opened, manifestEntry)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil {
		return unreadable(f, err)
	}
	if m.Format != version {
		return problem.New(problem.Conflict,
			"the archive's file %s has format %d, and this ecluse knows format %d: upgrade ecluse", f.name(), m.Format, version)
	}
	return nil
}

func unreadable(f file, err error) error {
	return problem.New(problem.Conflict, "the archive's file %s cannot be read (%w): restore it, or move it out of the archive", f.name(), err)
}

// scan visits the records of a file, each with its line.
func (a Archive) scan[T any](f file, visit func(record *T, line []byte) error) error {
	opened, err := a.open(f)
	if opened == nil {
		return err
	}
	defer opened.Close()
	entry, err := opened.Open(recordsEntry)
	if err != nil {
		return unreadable(f, err)
	}
	defer entry.Close()
	for lines := bufio.NewReader(entry); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return nil
		}
		var record T
		if err == nil {
			err = json.Unmarshal(line, &record)
		}
		if err != nil {
			return unreadable(f, err)
		}
		if err := visit(&record, line); err != nil {
			return err
		}
	}
}
