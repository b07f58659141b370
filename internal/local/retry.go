package local

import (
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/units"
	"github.com/ecluse/ecluse/retry"
)

// RetryView is a policy as users see it.
func RetryView(p retry.Policy) service.Retry {
	return service.Retry{
		Attempts: p.Attempts, Base: units.FormatDuration(p.Base), Multiplier: p.Multiplier,
		Max: units.FormatDuration(p.Max), Patience: units.FormatDuration(p.Patience),
	}
}
