package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/must"
)

// page is the path of a Markdown file.
type page string

// block is a fenced block of a page.
type block struct{ language, text string }

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func (p page) text() string { return string(must.Get(os.ReadFile(string(p)))) }

func (p page) dir() string { return filepath.Dir(string(p)) }

func (p page) blocks() (blocks []block) {
	for _, match := range fence.FindAllStringSubmatch(p.text(), -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

// anchors are the names that GitHub gives to the page's headings.
func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\d_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(fence.ReplaceAllString(p.text(), ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func eachPage(t *testing.T, test func(*testing.T, page)) {
	for _, pattern := range []string{"../*.md", "../docs/*.md", "../examples/*/README.md"} {
		for _, path := range must.Get(filepath.Glob(pattern)) {
			t.Run(strings.TrimPrefix(path, "../"), func(t *testing.T) {
				t.Parallel()
				test(t, page(path))
			})
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	eachPage(t, func(t *testing.T, p page) {
		for _, match := range link.FindAllStringSubmatch(fence.ReplaceAllString(p.text(), ""), -1) {
			target, anchor := p, match[2]
			if match[1] != "" {
				target = page(filepath.Join(p.dir(), match[1]))
			}
			if _, err := os.Stat(string(target)); err != nil {
				t.Error(err)
			} else if anchor != "" && !slices.Contains(target.anchors(), anchor) {
				t.Errorf("%s has no heading for #%s", target, anchor)
			}
		}
	})
}

// Every Go block is a whole file, so that a reader can paste it.
func TestTheManualsProgramsCompile(t *testing.T) {
	t.Parallel()
	eachPage(t, func(t *testing.T, p page) {
		for _, block := range p.blocks() {
			if block.language != "go" {
				continue
			}
			file := filepath.Join(t.TempDir(), "program.go")
			must.Do(os.WriteFile(file, []byte(block.text), 0o644))
			// Unlike go build, this compiles without the time that it takes to link.
			if output, err := exec.Command("go", "list", "-export", "-buildvcs=false", file).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s\n%s", err, output, block.text)
			}
		}
	})
}
