package server_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/ecluse/ecluse"
	"github.com/ecluse/ecluse/server"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Other programs submit to a Go handler over HTTP, and wait for its result.
func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "ecluse"))
	defer os.RemoveAll(dir)
	engine := must(ecluse.Open(ctx, ecluse.Config{Database: filepath.Join(dir, "jobs.db")}))
	defer engine.Close(ctx)
	must(engine.Handle(ctx, "double", func(_ context.Context, job *ecluse.Job[int]) (int, error) {
		return 2 * job.Input, nil
	}))

	token := rand.Text()
	site := httptest.NewServer(must(server.New(engine, token)))
	defer site.Close()

	for _, token := range []string{token, "a guess"} {
		request := must(http.NewRequest(http.MethodPost, site.URL+"/api/v1/projects/main/hooks/double/jobs?wait=30s",
			strings.NewReader(`{"input": 21}`)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			panic(err)
		}
		var job struct{ Result int }
		err = json.NewDecoder(response.Body).Decode(&job)
		response.Body.Close()
		fmt.Println(response.Status, job.Result, err)
	}
	// Output:
	// 200 OK 42 <nil>
	// 401 Unauthorized 0 <nil>
}
