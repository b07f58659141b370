package cli

import (
	"iter"
	"os"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

// pager fetches one page of a list.
type pager[T any] func(service.Page) (service.List[T], error)

// items yields the first limit items, or all of them for 0.
func (fetch pager[T]) items(limit int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		page := service.Page{Limit: service.MaxPageSize}
		for seen := 0; limit == 0 || seen < limit; {
			if limit > 0 {
				page.Limit = min(limit-seen, service.MaxPageSize)
			}
			list, err := fetch(page)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range list.Items {
				if !yield(item, nil) {
					return
				}
			}
			if seen, page.Cursor = seen+len(list.Items), list.Next; page.Cursor == "" {
				return
			}
		}
	}
}

// first collects what items yields.
func (fetch pager[T]) first(limit int) ([]T, error) {
	items := []T{}
	for item, err := range fetch.items(limit) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// listFlags bound a listing.
type listFlags struct {
	command *cobra.Command
	limit   int
}

func (f *listFlags) register(command *cobra.Command) {
	f.command = command
	command.Flags().Var(countFlag{&f.limit}, "limit", "list at most so many; 0 for all (default 50, and all with --json)")
}

// printList prints a table or a JSON array. Unless --limit says otherwise, it
// spares people a flood, and scripts an answer that is incomplete.
func (c *cli) printList[T any](list pager[T], flags listFlags, plural string, table func([]T) *terminal.Table) error {
	if c.options.json {
		return c.streamArray(list.items(flags.limit))
	}
	limit := flags.limit
	if !flags.command.Flags().Changed("limit") {
		limit = service.DefaultPageSize
	}
	items, err := list.first(limit + min(limit, 1))
	if err != nil {
		return err
	}
	if limit > 0 && len(items) > limit {
		items = items[:limit]
		defer c.stderr.Print(terminal.Faint.Of("These are the newest ", limit, ": --limit 0 lists all."))
	}
	if len(items) == 0 {
		c.stderr.Print("No ", plural, ".")
	}
	c.stdout.Table(table(items))
	return nil
}

// streamArray prints a JSON array without holding it in memory.
func (c *cli) streamArray[T any](items iter.Seq2[T, error]) error {
	before, after := "[", "[]\n"
	for item, err := range items {
		if err != nil {
			return err
		}
		element, err := c.marshal(item)
		if err != nil {
			return err
		}
		if _, err := os.Stdout.WriteString(before + element); err != nil {
			return err
		}
		before, after = ",\n", "]\n"
	}
	_, err := os.Stdout.WriteString(after)
	return err
}
