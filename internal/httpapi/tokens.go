package httpapi

import (
	"context"

	"github.com/ecluse/ecluse/internal/service"
)

type tokenPath struct {
	Name string `path:"name"`
}

func (a *API) routeTokens() {
	a.handle(route{"whoami", "GET /whoami", "Describe the token in use"},
		func(ctx context.Context, _ *struct{}) (service.Caller, error) { return service.CallerOf(ctx), nil })
	a.handle(route{"listTokens", "GET /tokens", "List tokens, without their secrets"},
		func(ctx context.Context, _ *struct{}) (service.List[service.Token], error) {
			return whole(a.service.Tokens(ctx))
		})
	a.handleBody(route{"createToken", "POST /tokens", "Create a token; its secret is shown this once"},
		func(ctx context.Context, _ *struct{}, caller service.Caller) (service.Token, error) {
			return a.service.CreateToken(ctx, caller)
		})
	a.register(route{"revokeToken", "DELETE /tokens/{name}", "Revoke a token and close its sockets"},
		func(ctx context.Context, params *tokenPath) (*struct{}, error) {
			err := a.service.RevokeToken(ctx, params.Name)
			if err == nil {
				a.revocations.fire()
			}
			return nil, err
		})
}
