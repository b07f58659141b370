package units_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/units"
)

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0s", "200ms": "200ms", "1.5s": "1.5s", "60 S": "1m", " 1h 30 min ": "1h30m", "2 Weeks": "14d", "1.5d": "1d12h", "90s": "1m30s",
	} {
		if got, err := units.ParseDuration(text); err != nil || units.FormatDuration(got) != want {
			t.Errorf("%q = %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"30": "ambiguous", "6M": "ambiguous: write 6m", "-1s": "negative", "": "not a duration", "1 month": "not a duration", "1,5s": "not a duration",
		"1 0s": "not a duration", "40000d": "too long", "9999999999999999999h": "not a duration",
	} {
		if _, err := units.ParseDuration(text); problem.KindOf(err) != problem.Invalid || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		setting    gate.Setting
		text, want string
	}{
		{gate.SettingConcurrency, "010", "10"},
		{gate.SettingConcurrency, "None", "none"},
		{gate.SettingConcurrency, "0", refused},
		{gate.SettingKeyConcurrency, "2.5", refused},
		{gate.SettingMinDelay, "0", "none"},
		{gate.SettingKeyMinDelay, "500 ms", "500ms"},
		{gate.SettingRate, "500/min,10 / S", "500/1m, 10/1s"},
		{gate.SettingRate, "5/s,100/m, 10,000/1d", "5/1s, 100/1m, 10000/1d"},
		{gate.SettingBudget, "200k per day, 2M/hour, 1_000/1s", "200000/1d, 2000000/1h, 1000/1s"},
		{gate.SettingBudget, "2m/hour", refused},
		{gate.SettingRate, "5/s, 0/1m", refused},
		{gate.SettingRate, "5/0s", refused},
		{gate.SettingRate, "5/60", refused},
		{gate.SettingRate, "1000/M", refused},
		{gate.SettingAdaptive, "Yes", "true"},
		{gate.SettingAdaptive, "maybe", refused},
	} {
		before := gate.Limits{Concurrency: 7, MinDelay: 7}
		limits := before
		err := units.SetLimit(&limits, c.setting, c.text)
		if c.want == refused {
			if err == nil || !limits.Equal(before) {
				t.Errorf("%s %q gave %+v, %v", c.setting, c.text, limits, err)
			}
		} else if got := units.LimitText(limits, c.setting); err != nil || got != c.want {
			t.Errorf("%s %q = %q, %v; want %q", c.setting, c.text, got, err, c.want)
		}
	}
}

func FuzzLimitsSurviveTheirText(f *testing.F) {
	for _, seed := range []string{"1h0.000000001s", "500/min, 10k per 1.5d", "12", "off"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, setting := range gate.Settings() {
			var first, second gate.Limits
			if units.SetLimit(&first, setting, text) != nil {
				continue
			}
			if err := units.SetLimit(&second, setting, units.LimitText(first, setting)); err != nil || !first.Equal(second) {
				t.Errorf("%s %q: %+v became %+v, %v", setting, text, first, second, err)
			}
		}
	})
}

func FuzzDurationsSurviveTheirText(f *testing.F) {
	for _, seed := range []string{"1h 30 min", "1.5 Weeks", "36500d", "0", "1µs"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := units.ParseDuration(text)
		if err != nil {
			return
		}
		if second, err := units.ParseDuration(units.FormatDuration(first)); err != nil || second != first || first < 0 || first > units.MaxDuration {
			t.Errorf("%q: %v became %v, %v", text, first, second, err)
		}
	})
}

// Go's own reading, of what it can read, is the right one.
func FuzzDurationsAgreeWithGo(f *testing.F) {
	for _, seed := range []string{"1h30m", "1.5s", ".5ms", "+0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := time.ParseDuration(text)
		if err != nil || want < 0 || want > units.MaxDuration {
			return
		}
		if got, err := units.ParseDuration(text); err != nil || got != want {
			t.Errorf("%q = %v, %v; want %v", text, got, err, want)
		}
	})
}
