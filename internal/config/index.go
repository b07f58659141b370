package config

import (
	"errors"
	"reflect"
	"regexp"
	"strings"

	"github.com/ecluse/ecluse/internal/glob"
)

// Index is a vector index of one branch.
type Index struct {
	Model string
	// Dimensions is zero for the model's own.
	Dimensions int
	Repo       string
	// Branch is empty for the repo's default branch.
	Branch string
	// An empty Paths filters nothing.
	Paths                    glob.List
	ChunkBytes, MaxFileBytes int
	// Batch is the most chunks in one request.
	Batch int
	// File is an absolute path, and Postgres a URL. With neither, the index is in the data folder.
	File, Postgres string
	// Table starts the names of the tables in PostgreSQL.
	Table string
}

const (
	// No token is shorter than a byte, so a chunk always fits the usual 8,192 tokens of an input.
	leastChunkBytes, mostChunkBytes = 100, 8000
	mostInputs                      = 2048
)

func readIndex(hook *Hook, hookKeys *fields) {
	f := hookKeys.get("index").fields()
	defer f.done()
	hook.Via = f.need("via").gatewayName()
	index := &Index{
		Dimensions:   or(f.get("dimensions").count(16_000), 0),
		Paths:        f.get("paths").patterns(""),
		ChunkBytes:   or(f.get("chunk_bytes").count(mostChunkBytes), 2000),
		MaxFileBytes: or(f.get("max_file_bytes").count(32_000_000), 1_000_000),
		Batch:        or(f.get("batch").count(mostInputs), 100),
	}
	hook.Index = index
	index.Model, _ = f.need("model").text()
	if index.ChunkBytes < leastChunkBytes {
		f.get("chunk_bytes").fail("must be at least %d", leastChunkBytes)
	}
	index.readSource(f, hook.On.Push)
	index.readPlace(f, hook.Name)
	f.r.checkSharing(hook, f)
}

// readSource takes what the keys leave unsaid from the pushes that start the hook.
func (index *Index) readSource(f *fields, push *Push) {
	if push != nil && len(push.Repos) == 1 && !f.get("repo").present() {
		index.Repo = push.Repos[0]
	} else {
		index.Repo = f.repoName()
	}
	index.Branch, _ = f.get("branch").text()
	if push == nil {
		return
	}
	if !f.get("paths").present() {
		index.Paths = push.Paths
	}
	switch {
	case f.get("branch").present() || len(push.Branches) == 0:
	case len(push.Branches) == 1 && !strings.ContainsAny(push.Branches[0], `!*?[{\`):
		index.Branch = push.Branches[0]
	default:
		f.lacks("branch, since an index follows one and on.push has several", "branch")
	}
}

const tableRule = "a name of up to 48 of a-z, 0-9 and _, starting with a letter"

var (
	tableName  = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)
	notInTable = regexp.MustCompile(`[^a-z0-9]`)
)

func (index *Index) readPlace(f *fields, hook string) {
	file, postgres, table := f.get("sqlite"), f.get("pgvector"), f.get("table")
	if path, ok := file.text(); ok {
		index.File = f.r.absolute(path)
	}
	if !postgres.present() {
		if table.present() {
			table.fail("goes only with pgvector: add that, or remove this")
		}
		return
	}
	url, ok := postgres.word()
	switch index.Postgres = url; {
	case file.present():
		postgres.fail("cannot stand beside sqlite: keep one")
	case ok && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://"):
		postgres.fail("must be an address that starts with postgres://")
	}
	index.Table = or(table.parsed(tableRule, func(text string) (string, error) {
		if !tableName.MatchString(text) {
			return "", errors.New("must be " + tableRule)
		}
		return text, nil
	}), notInTable.ReplaceAllString(strings.ToLower(f.r.project.Name+"_"+hook), "_"))
	if !table.present() && !tableName.MatchString(index.Table) {
		f.lacks("table: "+tableRule, "table")
	}
}

// checkSharing refuses two hooks that would each undo the other's work.
func (r *reader) checkSharing(hook *Hook, f *fields) {
	index := hook.Index
	if index.File == "" && index.Postgres == "" {
		return
	}
	for _, other := range r.indexes {
		same := other.Index.File == index.File && other.Index.Postgres == index.Postgres && other.Index.Table == index.Table
		if same && !reflect.DeepEqual(other.Index, index) {
			f.fail("writes to the same place as hook %s, with other settings: give it a file or a table of its own", other.Name)
			return
		}
	}
	r.indexes = append(r.indexes, hook)
}
