package units

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/problem"
)

// None is the text of a limit that is lifted.
const None = "none"

// MaxRates bounds the windows of one rate or budget.
const MaxRates = 16

const maxConcurrency = 100_000

// groupedDigits finds the comma of "10,000/1d", which must not part a list.
var groupedDigits = regexp.MustCompile(`(^|[,\s])\d{1,3}(,\d{3})+\s*/`)

// SetLimit sets one limit from its text. Commas part a list, and "none" lifts the
// limit. On an error, limits is left as it was.
func SetLimit(limits *gate.Limits, setting gate.Setting, text string) (err error) {
	next := *limits
	switch setting {
	case gate.SettingConcurrency:
		next.Concurrency, err = orNone(text, parseConcurrency)
	case gate.SettingMinDelay:
		next.MinDelay, err = orNone(text, ParseDuration)
	case gate.SettingRate:
		next.Rates, err = orNone(text, parseRates)
	case gate.SettingBudget:
		next.Budgets, err = orNone(text, parseRates)
	case gate.SettingKeyConcurrency:
		next.PerKey.Concurrency, err = orNone(text, parseConcurrency)
	case gate.SettingKeyMinDelay:
		next.PerKey.MinDelay, err = orNone(text, ParseDuration)
	case gate.SettingAdaptive:
		next.Adaptive, err = ParseBool(text)
	default:
		err = problem.New(problem.Invalid, "a queue has no setting %q", setting)
	}
	if err == nil {
		*limits = next
	}
	return err
}

// LimitText writes one limit as SetLimit reads it.
func LimitText(limits gate.Limits, setting gate.Setting) string {
	switch setting {
	case gate.SettingConcurrency:
		return concurrencyText(limits.Concurrency)
	case gate.SettingMinDelay:
		return delayText(limits.MinDelay)
	case gate.SettingRate:
		return ratesText(limits.Rates)
	case gate.SettingBudget:
		return ratesText(limits.Budgets)
	case gate.SettingKeyConcurrency:
		return concurrencyText(limits.PerKey.Concurrency)
	case gate.SettingKeyMinDelay:
		return delayText(limits.PerKey.MinDelay)
	case gate.SettingAdaptive:
		return strconv.FormatBool(limits.Adaptive)
	}
	return ""
}

func orNone[T any](text string, parse func(string) (T, error)) (lifted T, err error) {
	if strings.EqualFold(strings.TrimSpace(text), None) {
		return lifted, nil
	}
	return parse(text)
}

// parseConcurrency refuses 0, which some would take for a stop and others for no limit.
func parseConcurrency(text string) (int, error) {
	count, err := ParseCount(text, 1, maxConcurrency)
	if err != nil {
		return 0, problem.New(problem.Invalid, "%w (%q lifts the limit)", err, None)
	}
	return int(count), nil
}

func parseRates(text string) ([]gate.Rate, error) {
	text = groupedDigits.ReplaceAllStringFunc(text, func(count string) string {
		return count[:1] + strings.ReplaceAll(count[1:], ",", "")
	})
	var rates []gate.Rate
	for item := range strings.SplitSeq(text, ",") {
		rate, err := parseRate(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		if rates = append(rates, rate); len(rates) > MaxRates {
			return nil, problem.New(problem.Invalid, "a list may hold at most %d rates", MaxRates)
		}
	}
	return rates, nil
}

func concurrencyText(count int) string {
	if count == 0 {
		return None
	}
	return strconv.Itoa(count)
}

func delayText(delay time.Duration) string {
	if delay == 0 {
		return None
	}
	return FormatDuration(delay)
}

func ratesText(rates []gate.Rate) string {
	if len(rates) == 0 {
		return None
	}
	texts := make([]string, len(rates))
	for i, rate := range rates {
		texts[i] = formatRate(rate)
	}
	return strings.Join(texts, ", ")
}
