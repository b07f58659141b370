package job

import (
	"fmt"
	"maps"
)

// Phrase stands beside an English sentence, so that a client can say the same in
// another language. A code never changes its meaning.
type Phrase struct {
	Code string `json:"code"`
	// Values fill the sentence in. The one named "detail" is text from elsewhere, such as an error.
	Values map[string]string `json:"values,omitempty"`
}

// With returns the phrase with one more value.
func (p Phrase) With(name string, value any) Phrase {
	values := map[string]string{name: fmt.Sprint(value)}
	maps.Copy(values, p.Values)
	return Phrase{p.Code, values}
}

// HoldPhrase says why a queue holds: a blocked account, or else an outage.
func HoldPhrase(blocked bool, detail string) Phrase {
	if blocked {
		return Phrase{Code: "hold.blocked"}.With("detail", detail)
	}
	return Phrase{Code: "hold.outage"}.With("detail", detail)
}
