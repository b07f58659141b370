package local

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ecluse/ecluse/internal/service"
)

func TestARecentCallerPassesUntilARevocationOrASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var recent recentCallers
		learn := func(meanwhile func()) {
			_, _ = recent.get("digest", func() (service.Caller, error) { meanwhile(); return service.Caller{}, nil })
		}
		expect := func(want bool, when string) {
			_, err := recent.get("digest", func() (service.Caller, error) { return service.Caller{}, errors.New("revoked") })
			if passes := err == nil; passes != want {
				t.Errorf("%s: passes = %v", when, passes)
			}
		}
		learn(func() {})
		expect(true, "just after a lookup")
		time.Sleep(callerMemory)
		expect(false, "a second later")
		learn(recent.forget)
		expect(false, "revoked during the lookup")
	})
}
