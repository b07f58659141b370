package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ecluse/ecluse/internal/calendar"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/spelling"
	"github.com/ecluse/ecluse/internal/units"
)

// durationFlag reads a duration as the project file spells it.
type durationFlag struct{ value *time.Duration }

func (f durationFlag) Type() string { return "duration" }

func (f durationFlag) String() string {
	if *f.value == 0 {
		return "0"
	}
	return units.FormatDuration(*f.value)
}

func (f durationFlag) Set(text string) (err error) {
	*f.value, err = units.ParseDuration(text)
	return err
}

// countFlag reads a decimal number that is not negative.
type countFlag struct{ value *int }

func (f countFlag) Type() string   { return "int" }
func (f countFlag) String() string { return strconv.Itoa(*f.value) }

func (f countFlag) Set(text string) (err error) {
	if *f.value, err = strconv.Atoi(text); err != nil || *f.value < 0 {
		return errors.New("give a whole number, 0 or more")
	}
	return nil
}

func registerReason(command *cobra.Command, reason *string) {
	command.Flags().StringVar(reason, "reason", "", "`text` that says why, kept in the audit log")
}

// window is --since and --until.
type window struct{ since, until string }

func (w *window) register(command *cobra.Command) {
	command.Flags().StringVar(&w.since, "since", "", "only from this `time` on: 2h, 7d or 2027-01-04")
	command.Flags().StringVar(&w.until, "until", "", "only up to this `time`")
}

func (w *window) bounds(zone *time.Location) (since, until time.Time, err error) {
	now := time.Now()
	if w.since != "" {
		if since, err = calendar.ParseSince(w.since, now, zone); err != nil {
			return since, until, inFlag("since", err)
		}
	}
	if w.until != "" {
		if until, err = calendar.ParseUntil(w.until, now, zone); err != nil {
			return since, until, inFlag("until", err)
		}
	}
	if !until.IsZero() && !since.Before(until) {
		return since, until, problem.New(problem.Invalid, "--since %s is not before --until %s", w.since, w.until)
	}
	return since, until, nil
}

func inFlag(name string, err error) error { return problem.New(problem.Invalid, "--%s: %w", name, err) }

// choose finds text among choices, in any letter case.
func choose[T ~string](noun, text string, choices []T) (T, error) {
	if choice := T(strings.ToLower(strings.TrimSpace(text))); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", unknown(noun, text, names(choices))
}

// refuseEmptySelectors stops a flag that narrows a command from being taken for
// absent, which would widen it: `cancel --batch "$UNSET" --state queued`.
func refuseEmptySelectors(flags *pflag.FlagSet) error {
	for _, name := range []string{"project", "hook", "repo", "branch", "commit", "batch", "trigger", "state", "since", "until"} {
		if !flags.Changed(name) {
			continue
		}
		given := flags.Lookup(name).Value
		values := []string{given.String()}
		if list, ok := given.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if len(values) == 0 || slices.Contains(values, "") {
			return problem.New(problem.Invalid, "--%s is empty: give it a value, or leave it out", name)
		}
	}
	return nil
}

func unknown(noun, name string, known []string) error {
	mend := cmp.Or(spelling.Suggest(name, known), ": choose from "+strings.Join(known, ", "))
	return problem.New(problem.Invalid, "there is no %s %q%s", noun, name, mend)
}

func names[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
