package gate

import (
	"encoding/base64"
	"slices"
	"testing"
)

func FuzzAStoredLedgerIsSoundOrRefused(f *testing.F) {
	f.Add([]byte{100, 1, 5, 20})
	f.Add(append(slices.Repeat([]byte{0xff}, 8), 0x7f, 1))
	f.Fuzz(func(t *testing.T, packed []byte) {
		var first, second ledger
		if first.UnmarshalText(base64.RawStdEncoding.AppendEncode(nil, packed)) != nil {
			return
		}
		var previous instant
		for _, e := range first.entries {
			if e.at < previous || first.total < e.amount {
				t.Fatalf("accepted %+v", first)
			}
			previous = e.at
		}
		text, _ := first.MarshalText()
		if err := second.UnmarshalText(text); err != nil || !slices.Equal(first.entries, second.entries) {
			t.Errorf("%+v became %+v, %v", first, second, err)
		}
	})
}
