package config

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/units"
	"github.com/ecluse/ecluse/retry"
)

// Queue holds the limits that protect one provider.
type Queue struct {
	Name   string
	Limits gate.Limits
	Retry  Retry
	// Upstream is set when the queue is a gateway too.
	Upstream *Upstream
	// Unset is the error for the variables that Upstream lacks. The limits are always whole.
	Unset error `json:"-"`
}

// Upstream is where a gateway forwards its calls, and the headers that it adds.
type Upstream struct {
	URL     string
	Headers map[string]string
}

func newQueue(name string) *Queue {
	return &Queue{
		Name:   name,
		Limits: job.DefaultLimits().With(gate.SettingMinDelay, gate.Limits{}),
		Retry:  Retry{Policy: retry.Default()},
	}
}

func defaultQueue() *Queue {
	queue := newQueue(job.DefaultQueue)
	queue.Limits = job.DefaultLimits()
	return queue
}

func readQueue(name string, v value) *Queue {
	queue, f := newQueue(name), v.fields()
	defer f.done()
	perKey := f.get("per_key").fields()
	defer perKey.done()
	for _, setting := range gate.Settings() {
		if key, nested := strings.CutPrefix(string(setting), "per_key."); nested {
			readLimit(perKey.get(key), setting, &queue.Limits)
		} else {
			readLimit(f.get(key), setting, &queue.Limits)
		}
	}
	queue.Retry = readRetry(f.get("retry")).Over(queue.Retry)
	if upstream := f.get("upstream"); upstream.present() {
		queue.Unset = v.r.unsetIn(func() { queue.Upstream = readUpstream(upstream) })
	}
	return queue
}

var thousands = regexp.MustCompile(`^\d+,\d{3}\b`)

// readLimit checks a list's items one by one, so that each mistake has its line.
func readLimit(v value, setting gate.Setting, limits *gate.Limits) {
	items := []value{v}
	if setting == gate.SettingRate || setting == gate.SettingBudget {
		items = v.list()
	}
	var valid []string
	for i, item := range items {
		// YAML cuts [1,500/1m] in two, and the second half alone is a valid rate.
		if i+1 < len(items) && thousands.MatchString(item.node.Value+","+items[i+1].node.Value) {
			item.fail("inside [ ], write a number with no comma, such as 10000/1d")
			return
		}
		text := item.parsed("a valid limit", func(text string) (string, error) {
			return text, units.SetLimit(limits, setting, text)
		})
		if text != nil {
			valid = append(valid, *text)
		}
	}
	if len(valid) > 1 && units.SetLimit(limits, setting, strings.Join(valid, ", ")) != nil {
		v.fail("a list holds at most %d rates, and %q stands alone", units.MaxRates, units.None)
	}
}

func readUpstream(v value) *Upstream {
	f := v.fields()
	defer f.done()
	return &Upstream{URL: f.need("url").webAddress(), Headers: f.get("headers").headers(value.word)}
}

func (v value) webAddress() string {
	address, ok := v.word()
	if !ok {
		return address
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		v.fail("not a web address: write one such as https://example.com/path")
	}
	return address
}
