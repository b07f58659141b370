// Package archive moves what has had its time out of the store, into files that
// ordinary tools can read, and reads them back. docs/retention.md has the format.
//
// A file is written in the folder .pending and synced. One transaction then
// deletes its rows and notes its name, and only then does it move to its place.
// So after a crash, a pending file that the store names is the only copy, and
// one that it does not name is a copy of rows that are still there.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ecluse/ecluse/internal/store"
)

// Archive is a folder that holds what has left a store. With no folder, it is empty.
type Archive struct {
	Folder string
	Store  *store.Store
}

const (
	pendingFolder = ".pending"
	// noProject is the folder of the audit entries that belong to no project. No project has that name.
	noProject = "_"
)

// kind is what a file holds.
type kind string

const (
	jobs    kind = "jobs"
	batches kind = "batches"
	audit   kind = "audit"
)

// file is one file of the archive. Its name says all of this, so that a search opens few.
type file struct {
	// folder is a project's name, or noProject.
	folder string
	kind   kind
	// first and last bound the ids, or times in nanoseconds, of its records.
	first, last int64
	// tag tells apart the files that two nodes make of the same rows.
	tag string
}

const idBase = 36

// name is the file's slash path within the archive.
func (f file) name() string {
	return fmt.Sprintf("%s/%s-%s-%s-%s.zip", f.folder, f.kind, strconv.FormatInt(f.first, idBase), strconv.FormatInt(f.last, idBase), f.tag)
}

func parseName(name string) (f file, ok bool) {
	parts := strings.Split(strings.TrimSuffix(path.Base(name), ".zip"), "-")
	if len(parts) != 4 {
		return f, false
	}
	f = file{folder: path.Dir(name), kind: kind(parts[0]), tag: parts[3]}
	f.first, _ = strconv.ParseInt(parts[1], idBase, 64)
	f.last, _ = strconv.ParseInt(parts[2], idBase, 64)
	return f, f.name() == name
}

func (a Archive) place(f file) string { return filepath.Join(a.Folder, filepath.FromSlash(f.name())) }

// pending is where a file waits. Its tag is enough to find it.
func (a Archive) pending(f file) string { return filepath.Join(a.Folder, pendingFolder, f.tag) }

// scope is the records that a search may find: those from one id, up to but not including another.
type scope struct {
	kind         kind
	project      string
	from, before int64
}

// files lists the files within a scope. The store is asked first, so that a
// file that is moving to its place is seen on one side or both.
func (a Archive) files(ctx context.Context, s scope) ([]file, error) {
	if a.Folder == "" {
		return nil, nil
	}
	names, err := a.Store.Get(ctx, (*store.View).Archivals)
	if err != nil {
		return nil, err
	}
	wanted := func(folder string) bool { return s.project == "" || strings.EqualFold(folder, s.project) }
	folders, err := namesIn(a.Folder)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if info, err := os.Stat(filepath.Join(a.Folder, folder)); err != nil || !info.IsDir() || !wanted(folder) {
			continue
		}
		within, err := namesIn(filepath.Join(a.Folder, folder))
		if err != nil {
			return nil, err
		}
		for _, name := range within {
			names = append(names, folder+"/"+name)
		}
	}
	var found []file
	for _, name := range names {
		if f, ok := parseName(name); ok && f.kind == s.kind && wanted(f.folder) && f.last >= s.from && f.first < s.before {
			found = append(found, f)
		}
	}
	slices.SortFunc(found, func(a, b file) int { return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.tag, b.tag)) })
	return slices.Compact(found), nil
}

// namesIn lists a folder, which may not exist yet.
func namesIn(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
