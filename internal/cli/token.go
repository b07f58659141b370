package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/ecluse/ecluse/internal/console"
	"github.com/ecluse/ecluse/internal/problem"
	"github.com/ecluse/ecluse/internal/service"
	"github.com/ecluse/ecluse/internal/terminal"
)

func (c *cli) tokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "token",
		Short: "Print a sign-in link, and manage tokens",
		Long: `Manage the tokens that may call the API and open the console.

By itself, it prints your own sign-in link for the server that is running.`,
		Example: `  ecluse token
  ecluse token create product-owner --role operator --project docs`,
		Args: cobra.NoArgs,
		RunE: c.connected(func(_ context.Context, conn *connection, _ []string) error {
			if conn.local() {
				return problem.New(problem.Unavailable, `no server is running, so there is nothing to sign in to: start "ecluse serve"`)
			}
			link := console.SignInLink(conn.server.URL, conn.server.Token)
			return c.result(map[string]string{"link": link}, func() { c.stdout.Print(link) })
		}),
	}
	command.AddCommand(c.tokenCreateCommand(), c.tokenListCommand(), c.tokenRevokeCommand())
	return command
}

func (c *cli) tokenCreateCommand() *cobra.Command {
	var role string
	roles := []service.Role{service.Viewer, service.Operator}
	command := &cobra.Command{
		Use:   "create NAME",
		Short: "Create a token and print its secret, once",
		Long: `Create a token, for the project that --project names or else for all. Its secret
goes to stdout, and is not kept.`,
		Example: `  ecluse token create dashboard
  ecluse token create ci --role operator --project docs > ci.token`,
		Args: takes(1, 1),
	}
	command.RunE = c.connected(func(ctx context.Context, conn *connection, args []string) error {
		role, err := choose("role", role, roles)
		if err != nil {
			return err
		}
		token, err := conn.CreateToken(ctx, service.Caller{Name: args[0], Role: role, Project: c.options.project})
		if err != nil {
			return err
		}
		created := struct {
			service.Token
			Link string `json:"link,omitempty"`
		}{Token: token}
		if !conn.local() {
			created.Link = console.SignInLink(conn.server.URL, token.Secret)
		}
		return c.result(created, func() {
			c.stderr.Print("Created the ", token.Role, " token ", terminal.Bold.Of(token.Name), " for ", reachOf(token), ". Its secret is shown only now:")
			c.stdout.Print(token.Secret)
			if created.Link != "" {
				c.stderr.Print("Sign in: ", terminal.Cyan.Of(created.Link))
			}
		})
	})
	command.Flags().StringVar(&role, "role", string(service.Viewer), "a viewer looks; an operator also submits, cancels and changes limits")
	completeFlag(command, "role", oneOf(roles))
	return command
}

func reachOf(token service.Token) string {
	if token.Project == "" {
		return "every project"
	}
	return token.Project
}

func (c *cli) tokenListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List tokens, without their secrets",
		Example: `  ecluse token list`,
		Args:    takes(0, 0),
		RunE: c.connected(func(ctx context.Context, conn *connection, _ []string) error {
			tokens, err := conn.Tokens(ctx)
			if err != nil {
				return err
			}
			return c.result(orEmpty(tokens), func() {
				if len(tokens) == 0 {
					c.stderr.Print("No tokens: ", c.hint("token create NAME"), " makes one.")
				}
				table := terminal.Table{Header: []string{"NAME", "ROLE", "FOR", "AGE"}}
				for _, token := range tokens {
					table.Add(token.Name, token.Role, reachOf(token), roughly(time.Since(token.CreatedAt)))
				}
				c.stdout.Table(&table)
			})
		}),
	}
}

func (c *cli) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "revoke NAME",
		Short:   "Revoke a token",
		Example: `  ecluse token revoke ci`,
		Args:    takes(1, 1),
		RunE: c.connected(func(ctx context.Context, conn *connection, args []string) error {
			if err := conn.RevokeToken(ctx, args[0]); err != nil {
				return err
			}
			return c.result(map[string]string{"revoked": args[0]}, func() { c.stdout.Printf("Revoked the token %s.", args[0]) })
		}),
	}
}
