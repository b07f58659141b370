package gate

import "slices"

// Setting names one field of Limits, as the project file spells it.
type Setting string

// The settings that an operator can override one by one.
const (
	SettingConcurrency    Setting = "concurrency"
	SettingMinDelay       Setting = "min_delay"
	SettingRate           Setting = "rate"
	SettingBudget         Setting = "budget"
	SettingKeyConcurrency Setting = "per_key.concurrency"
	SettingKeyMinDelay    Setting = "per_key.min_delay"
	SettingAdaptive       Setting = "adaptive"
)

// Settings lists every setting, in the order in which they are shown.
func Settings() []Setting {
	return []Setting{
		SettingConcurrency, SettingMinDelay, SettingRate, SettingBudget,
		SettingKeyConcurrency, SettingKeyMinDelay, SettingAdaptive,
	}
}

// With returns l with one setting taken from other.
func (l Limits) With(setting Setting, other Limits) Limits {
	switch setting {
	case SettingConcurrency:
		l.Concurrency = other.Concurrency
	case SettingMinDelay:
		l.MinDelay = other.MinDelay
	case SettingRate:
		l.Rates = other.Rates
	case SettingBudget:
		l.Budgets = other.Budgets
	case SettingKeyConcurrency:
		l.PerKey.Concurrency = other.PerKey.Concurrency
	case SettingKeyMinDelay:
		l.PerKey.MinDelay = other.PerKey.MinDelay
	case SettingAdaptive:
		l.Adaptive = other.Adaptive
	}
	return l
}

// Equal reports whether every setting is the same.
func (l Limits) Equal(other Limits) bool {
	return l.Concurrency == other.Concurrency && l.MinDelay == other.MinDelay &&
		l.PerKey == other.PerKey && l.Adaptive == other.Adaptive &&
		slices.Equal(l.Rates, other.Rates) && slices.Equal(l.Budgets, other.Budgets)
}
