package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// notRun is every command of the manual that the test leaves out, and why.
var notRun = []struct{ pattern, reason string }{
	{`^sudo `, "it needs root, and changes the machine"},
	{`^docker `, "it needs a Docker engine"},
	{`^(go install|goreleaser) `, "it builds the binary, which the harness has done"},
	{`\b(go test|npm|micromamba) `, "it belongs to the project's own tests"},
	{`^cd \.ecluse/archive/|^unzip `, "it needs jobs that are older than keep"},
}

// Each page is followed from top to bottom: its YAML becomes the project file,
// and each of its commands must exit with 0.
func TestTheManualsCommandsWork(t *testing.T) {
	t.Parallel()
	eachPage(t, func(t *testing.T, p page) {
		if p == "../docs/performance.md" {
			return // Its commands are benchmarks, which take minutes.
		}
		reader := newReader(t, p)
		for _, block := range p.blocks() {
			switch {
			case block.language == "yaml" && !strings.HasPrefix(block.text, "scrape_configs:"): // That one is Prometheus's.
				reader.save(block.text)
			case block.language == "sh":
				for _, command := range commandsIn(block.text) {
					if reason := whyNotRun(command); reason != "" {
						t.Logf("not run, because %s: %s", reason, command)
					} else {
						reader.enter(command)
					}
				}
			}
		}
	})
}

// commandsIn gives one command for each line, with continued lines joined and comments dropped.
func commandsIn(script string) (commands []string) {
	script = regexp.MustCompile(`(?m)(^| +)#.*`).ReplaceAllString(script, "")
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", "")) {
		if command := strings.TrimSpace(line); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

func whyNotRun(command string) string {
	for _, exempt := range notRun {
		if regexp.MustCompile(exempt.pattern).MatchString(command) {
			return exempt.reason
		}
	}
	return ""
}
