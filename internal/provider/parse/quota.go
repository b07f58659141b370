package parse

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
)

// mostQuotas bounds the work that one reply can cause.
const mostQuotas = 16

// family is a set of headers that describes one quota. The pattern's star stands
// for "Limit", "Remaining" or "Reset".
type family struct {
	limit, remaining, reset string
	cost                    bool
}

func familyOf(pattern string, cost bool) family {
	name := func(part string) string { return strings.Replace(pattern, "*", part, 1) }
	return family{name("Limit"), name("Remaining"), name("Reset"), cost}
}

var families = []family{
	familyOf("Ratelimit-*", false),   // GitLab, early IETF drafts
	familyOf("X-Ratelimit-*", false), // GitHub, Discord
	familyOf("X-Rate-Limit-*", false),
	familyOf("X-Ratelimit-*-Requests", false), // OpenAI
	familyOf("X-Ratelimit-*-Tokens", true),
	familyOf("X-Ratelimit-*-Project-Tokens", true),
	familyOf("Anthropic-Ratelimit-Requests-*", false),
	familyOf("Anthropic-Ratelimit-Tokens-*", true),
	familyOf("Anthropic-Ratelimit-Input-Tokens-*", true),
	familyOf("Anthropic-Ratelimit-Output-Tokens-*", true),
}

// Quotas reads every rate-limit header that it knows, and skips malformed ones.
func Quotas(header http.Header, now time.Time) []gate.Quota {
	quotas := structuredQuotas(header)
	for _, f := range families {
		values := header[f.remaining]
		if len(values) == 0 {
			continue
		}
		remaining, ok := count(values[0])
		if !ok {
			continue
		}
		// Early drafts follow the limit with its policies: "100, 100;w=60".
		size, policy, _ := strings.Cut(header.Get(f.limit), ",")
		size, _, _ = strings.Cut(size, ";")
		quota := gate.Quota{Cost: f.cost, Remaining: remaining}
		quota.Limit, _ = count(size)
		quota.Reset, _ = Delay(cmp.Or(header.Get(f.reset+"-After"), header.Get(f.reset)), Clock(header, now))
		if f.limit == "Ratelimit-Limit" {
			quota.Window = windowOf(quota.Limit, policy, header.Get("Ratelimit-Policy"))
		}
		quotas = append(quotas, quota)
	}
	return quotas
}

// structuredQuotas reads the IETF's RateLimit and RateLimit-Policy fields.
func structuredQuotas(header http.Header) []gate.Quota {
	field := strings.Join(header["Ratelimit"], ",")
	if field == "" {
		return nil
	}
	policyField := strings.Join(header["Ratelimit-Policy"], ",")
	if strings.Contains(field, "remaining=") {
		// The draft before: "limit=100, remaining=0, reset=30".
		field = ";" + strings.ReplaceAll(field, ",", ";")
	}
	policies := items(policyField)
	var quotas []gate.Quota
	for _, it := range items(field) {
		remaining, ok := count(cmp.Or(it.params["r"], it.params["remaining"]))
		var policy item
		for _, candidate := range policies {
			if candidate.name == it.name {
				policy = candidate
			}
		}
		unit := policy.params["qu"]
		if !ok || unit == "concurrent-requests" {
			continue
		}
		quota := gate.Quota{Cost: unit != "" && unit != "requests", Remaining: remaining}
		quota.Limit, _ = count(cmp.Or(policy.params["q"], it.params["limit"]))
		quota.Reset, _ = Duration(cmp.Or(it.params["t"], it.params["reset"]))
		if quota.Window, ok = Duration(policy.params["w"]); !ok {
			quota.Window = windowOf(quota.Limit, policyField)
		}
		quotas = append(quotas, quota)
	}
	return quotas
}

// windowOf finds the period of a limit among policies written as "100;w=60".
func windowOf(limit int64, fields ...string) time.Duration {
	for _, policy := range items(strings.Join(fields, ",")) {
		if size, ok := count(policy.name); ok && size == limit {
			window, _ := Duration(policy.params["w"])
			return window
		}
	}
	return 0
}

// item is one member of a structured list: name;key=value;key=value.
type item struct {
	name   string
	params map[string]string
}

func items(field string) []item {
	var list []item
	for member := range strings.SplitSeq(field, ",") {
		if len(list) == mostQuotas {
			break
		}
		name, params, _ := strings.Cut(member, ";")
		it := item{name: strings.Trim(name, ` "`), params: map[string]string{}}
		for param := range strings.SplitSeq(params, ";") {
			key, value, _ := strings.Cut(param, "=")
			it.params[strings.TrimSpace(key)] = strings.Trim(value, ` "`)
		}
		list = append(list, it)
	}
	return list
}

func count(text string) (int64, bool) {
	value, ok := number(text)
	if !ok {
		return 0, false
	}
	return int64(min(value, 1<<53)), true
}
