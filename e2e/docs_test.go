package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fenced(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// The pages' project files pass check, their commands and flags exist, and their links lead somewhere.
func TestTheManualIsTrue(t *testing.T) {
	t.Parallel()
	docs, _ := filepath.Glob("../docs/*.md")
	guides, _ := filepath.Glob("../examples/*/README.md")
	for _, page := range append(append(docs, guides...), "../README.md") {
		t.Run(strings.TrimPrefix(page, "../"), func(t *testing.T) {
			t.Parallel()
			text := readText(t, page)
			for _, block := range fenced(text, "yaml") {
				if regexp.MustCompile(`(?m)^hooks:`).MatchString(block) {
					checkProjectFile(t, block)
				}
			}
			project := harness.New(t, "")
			command := regexp.MustCompile(`(?m)^(?:\$ )?ecluse ([^|>#<\\\n]*)`)
			for _, match := range command.FindAllStringSubmatch(strings.Join(fenced(text, "(?:sh|console)"), ""), -1) {
				// Flags are parsed before help is given, and an unknown one exits with 2.
				project.Run(append(regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`).FindAllString(match[1], -1), "--help")...)
			}
			for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[#)]`).FindAllStringSubmatch(text, -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
					t.Errorf("broken link: %v", err)
				}
			}
		})
	}
}

func checkProjectFile(t *testing.T, text string) {
	project := harness.New(t, text)
	for _, name := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(text, -1) {
		value := "whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0"
		if strings.HasSuffix(name[1], "URL") {
			value = "https://example.com/path"
		}
		project.Env = append(project.Env, name[1]+"="+value)
	}
	project.Run("check")
}

func TestTheReadmesFirstCommandRunsItsExample(t *testing.T) {
	t.Parallel()
	project := harness.New(t, readText(t, "../ecluse.yaml"))
	project.Repo(".", 3)
	first := strings.TrimPrefix(fenced(readText(t, "../README.md"), "sh")[0], "go run ./cmd/ecluse")
	batch := harness.JSON[job.Batch](project.Run(append(strings.Fields(first), "--json")...))
	if batch.Succeeded != 3 || batch.Counts["lines added"] != 3 {
		t.Errorf("batch = %+v", batch)
	}
}
