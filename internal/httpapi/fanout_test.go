package httpapi

import (
	"runtime"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

func TestASharedUpdateIsEncodedOnceAndForgotten(t *testing.T) {
	var cache updateCache
	update := &service.Update{Type: "change"}
	first, _ := cache.encode(update)
	second, _ := cache.encode(update)
	if &first[0] != &second[0] {
		t.Error("the update was encoded twice")
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		runtime.GC()
		empty := true
		cache.entries.Range(func(_, _ any) bool { empty = false; return false })
		if empty {
			return
		}
	}
	t.Error("the cache keeps an update that nobody holds")
}
