package store_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/store"
	"github.com/ecluse/ecluse/internal/store/storetest"
)

func write(t *testing.T, s *store.Store, work func(tx *store.Tx)) {
	t.Helper()
	if err := s.Write(t.Context(), func(tx *store.Tx) error { work(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func read[T any](t *testing.T, s *store.Store, get func(v *store.View) T) T {
	t.Helper()
	value, err := s.Get(t.Context(), get)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func tokenNames(v *store.View) (names []string) {
	for _, token := range v.Tokens() {
		names = append(names, token.Name)
	}
	return names
}

func addToken(tx *store.Tx, name string) { tx.AddToken(store.Token{Name: name, Digest: name}) }

// Every migration runs here, on each database.
func TestProcessesThatStartTogetherMigrateOnceAndWriteInTurn(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		const processes, writes = 4, 20
		database := storetest.Database(t)
		var ids []int64
		var mu sync.Mutex
		var all sync.WaitGroup
		for range processes {
			all.Go(func() {
				s, err := store.Open(t.Context(), database)
				for i := 0; i < writes && err == nil; i++ {
					err = s.Write(t.Context(), func(tx *store.Tx) error {
						addToken(tx, fmt.Sprint(len(tx.Tokens())))
						mu.Lock()
						defer mu.Unlock()
						ids = append(ids, tx.NewID())
						return nil
					})
				}
				if err != nil || s.Close() != nil {
					t.Error("a process failed:", err)
				}
			})
		}
		all.Wait()
		if tokens := read(t, storetest.Open(t, database), tokenNames); len(tokens) != processes*writes || !slices.IsSorted(ids) {
			t.Errorf("%d writes counted, and the ids are %v", len(tokens), ids)
		}
	})
}

func TestAReadSeesOneMoment(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		s := storetest.Open(t, storetest.Database(t))
		write(t, s, func(tx *store.Tx) { addToken(tx, "before") })
		seen := read(t, s, func(v *store.View) []string {
			first := tokenNames(v)
			write(t, s, func(tx *store.Tx) { addToken(tx, "meanwhile") })
			return append(first, tokenNames(v)...)
		})
		if !slices.Equal(seen, []string{"before", "before"}) {
			t.Errorf("the read saw %v", seen)
		}
	})
}

func TestWhatFailsIsUndone(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		s, refused := storetest.Open(t, storetest.Database(t)), errors.New("refused")
		fail := func(tx *store.Tx) error {
			tx.AppendLog(1, []byte("undone"))
			return refused
		}
		if err := s.Write(t.Context(), fail); !errors.Is(err, refused) {
			t.Errorf("the write gave %v", err)
		}
		if err := s.Write(t.Context(), func(tx *store.Tx) error {
			tx.AppendLog(1, []byte("undone"))
			tx.InsertJobs([]*store.Record{{ID: 1}, {ID: 1}})
			return nil
		}); err == nil {
			t.Error("two jobs were stored under one id")
		}
		write(t, s, func(tx *store.Tx) {
			tx.AppendLog(1, []byte("kept, "))
			_ = tx.Try(func() error { return fail(tx) })
			tx.AppendLog(1, []byte("kept"))
		})
		if log := read(t, s, func(v *store.View) []byte { log, _ := v.Log(1, 0, 100); return log }); string(log) != "kept, kept" {
			t.Errorf("the log is %q", log)
		}
	})
}

func TestTextSortsByItsBytesAndNoneFailsAWrite(t *testing.T) {
	storetest.Both(t, func(t *testing.T) {
		s := storetest.Open(t, storetest.Database(t))
		names := []string{"'; --", "?", "B", "_", "a", "{rows}", "é"}
		const damaged = "a\x00b\xff"
		write(t, s, func(tx *store.Tx) {
			for _, name := range slices.Backward(names) {
				addToken(tx, name)
			}
			tx.SetIdempotent(store.Request{Key: damaged}, 7)
			tx.AddTries([]store.FailedTry{{Job: 7, Number: 1, Error: damaged}})
			tx.AddAudit(store.AuditEntry{Detail: damaged})
		})
		if got := read(t, s, tokenNames); !slices.Equal(got, names) {
			t.Errorf("the order is %q", got)
		}
		found := read(t, s, func(v *store.View) string {
			return fmt.Sprint(len(v.Idempotent([]store.Request{{Key: damaged}})), len(v.Tries(&store.Record{ID: 7})), len(v.Audit("", time.Time{}, time.Time{}, 9)))
		})
		if found != "1 1 1" {
			t.Errorf("found %s", found)
		}
	})
}
