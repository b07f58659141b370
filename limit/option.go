package limit

import (
	"context"
	"slices"

	"github.com/ecluse/ecluse/retry"
)

// An Option describes a call. Those given to [New] apply first, then those of
// [Queue.Transport], of [With] and of [Do].
type Option func(*options)

type options struct {
	policy   retry.Policy
	key      string
	priority int
	cost     int64
}

// Retry replaces [retry.Default] as the policy.
func Retry(policy retry.Policy) Option { return func(o *options) { o.policy = policy } }

// Key puts the call under the queue's PerKey limits. A key that must wait holds back no other.
func Key(key string) Option { return func(o *options) { o.key = key } }

// Priority lets the call overtake those with a lower one. The default is zero.
func Priority(priority int) Option { return func(o *options) { o.priority = priority } }

// Cost is reserved from the queue's budgets at each attempt. [Spent] corrects it.
func Cost(cost int64) Option { return func(o *options) { o.cost = cost } }

type optionsKey struct{}

// With returns a context that applies options to the calls made with it. It is
// how one HTTP request gets a key, a priority or a cost of its own.
func With(ctx context.Context, opts ...Option) context.Context {
	return context.WithValue(ctx, optionsKey{}, slices.Concat(optionsOf(ctx), opts))
}

func optionsOf(ctx context.Context) []Option {
	opts, _ := ctx.Value(optionsKey{}).([]Option)
	return opts
}

func (o options) with(opts []Option) options {
	for _, apply := range opts {
		apply(&o)
	}
	return o
}
