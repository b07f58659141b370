package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
)

const leakyHook = `#!/bin/sh
echo "$KEY" > received
echo "out $KEY"
echo "err $KEY" >&2
echo "{\"step\": \"$KEY\", \"message\": \"$KEY\"}" >> "$ECLUSE_REPORT"
echo "file $KEY" > "$ECLUSE_ARTIFACTS/notes.txt"
[ "$ECLUSE_INPUT" = leaka ]
`

func TestSecretsReachHooksButNeitherTheDataNorTheOutput(t *testing.T) {
	t.Parallel()
	const secret = "sk-test-4f9c2e7a1b8d3605"
	withAndWithoutServer(t, func(t *testing.T, serve func(*harness.Project)) {
		echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "refused "+r.Header.Get("Authorization")+" at "+r.URL.String(), http.StatusForbidden)
		}))
		defer echo.Close()
		p := harness.New(t, fmt.Sprintf(`
hooks:
  leak: {run: [./leak.sh], env: {KEY: "${API_KEY}"}}
  call: {http: {url: "%s/v1?key=${API_KEY}", headers: {Authorization: "Bearer ${API_KEY}"}}}
`, echo.URL))
		p.Write("leak.sh", leakyHook)
		p.Env = []string{"API_KEY=" + secret}
		serve(p)

		outputs := []harness.Result{
			p.Start("submit", "leak", inputs(p, "leak", 2), "--lines").Wait(1),
			p.Start("run", "call").Wait(1),
			p.Run("check"), p.Run("check", "--json"), p.Run("jobs", "--json"), p.Run("queue", "list", "--json"),
		}
		for _, j := range jobsOf(p) {
			outputs = append(outputs, p.Run("show", j.ID.String(), "--json"), p.Run("logs", "--raw", j.ID.String()))
		}

		if received := p.Lines("received"); len(received) != 1 || received[0] != secret {
			t.Errorf("the hook received %q", received)
		}
		for _, output := range outputs {
			if strings.Contains(output.Stdout+output.Stderr, secret) {
				t.Errorf("the secret was printed by %s", output)
			}
		}
		checkAbsent(t, p.Path(".ecluse"), secret)
	})
}

func checkAbsent(t *testing.T, dir, secret string) {
	t.Helper()
	searched := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if searched += len(content); bytes.Contains(content, []byte(secret)) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil || searched == 0 {
		t.Errorf("searched %d bytes: %v", searched, err)
	}
}
