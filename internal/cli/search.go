package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

// shownLines is how much of a chunk is printed without --full.
const shownLines = 6

func (c *cli) searchCommand() *cobra.Command {
	var (
		request service.SearchRequest
		full    bool
	)
	command := &cobra.Command{
		Use:   "search HOOK QUESTION",
		Short: "Find the passages of an index that are nearest to a question",
		Long: `Find the passages nearest to a question, in the index that a hook keeps. The
question is embedded through that hook's gateway queue, and counts against its limits.`,
		Example: `  ecluse search reindex "how are retries spaced?"
  ecluse search reindex "rate limits" --limit 20 --json | jq -r '.matches[].path'`,
		Args:              takes(2, -1),
		ValidArgsFunction: firstArgument(c.completeHooks),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		scope, err := c.scope(ctx, conn)
		if err != nil {
			return err
		}
		request.Project, request.Hook, request.Question = scope.Name, args[0], strings.Join(args[1:], " ")
		found, err := conn.Search(ctx, request)
		if err != nil {
			return err
		}
		return c.result(found, func() { c.printMatches(found, full) })
	})
	command.Flags().IntVar(&request.Limit, "limit", service.DefaultMatches, "`number` of passages to show")
	command.Flags().BoolVar(&full, "full", false, "show each passage whole")
	return command
}

func (c *cli) printMatches(found service.SearchResult, full bool) {
	for _, match := range found.Matches {
		place := fmt.Sprintf("%s:%d-%d", match.Path, match.FirstLine, match.LastLine)
		c.stdout.Print(terminal.Cyan.Of(place), "  ", terminal.Faint.Of(fmt.Sprintf("%.2f", match.Score)))
		lines := strings.Split(match.Text, "\n")
		if !full && len(lines) > shownLines+1 {
			lines = append(lines[:shownLines], "…")
		}
		c.stdout.Block(terminal.Plain.Of("  "), strings.Join(lines, "\n"))
		c.stdout.Print()
	}
	switch {
	case found.Commit == "":
		c.stderr.Print(terminal.Yellow.Of("An update of this index has not finished, so passages may be missing."))
	case len(found.Matches) == 0:
		c.stderr.Printf("The index holds no passage at commit %.7s.", found.Commit)
	default:
		c.stderr.Print(terminal.Faint.Of(fmt.Sprintf("At commit %.7s, by %s.", found.Commit, found.Model)))
	}
}
