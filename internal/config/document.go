package config

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 4 << 20
	maxDepth     = 32
	// maxExpandedBytes bounds a file with its aliases written out, where each
	// value counts for nodeBytes more than its text.
	maxExpandedBytes, nodeBytes = 16 << 20, 16
)

// parse returns the file's one YAML document, or nil after noting why it has none.
func (r *reader) parse(content []byte) *yaml.Node {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		r.fail(0, "the file is not text: save it as UTF-8")
		return nil
	}
	r.lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), "\n")
	for i, line := range r.lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			r.fail(i+1, "this line is not UTF-8 text: save the file as UTF-8")
			return nil
		}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return r.bounded(root)
		case err != nil:
			r.failSyntax(err)
			return nil
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			r.fail(document.Line, "a second document starts here: remove the ---, or give each project a file of its own")
			return nil
		default:
			root = document.Content[0]
		}
	}
}

func (r *reader) bounded(root *yaml.Node) *yaml.Node {
	if root == nil {
		r.fail(0, "the file is empty: add hooks or queues, or delete it and run `ecluse init`")
		return nil
	}
	budget := maxExpandedBytes
	if !fits(root, maxDepth, &budget) {
		r.fail(0, "with its aliases written out, the file is above %d MiB or %d levels deep", maxExpandedBytes>>20, maxDepth)
		return nil
	}
	return root
}

// fits follows aliases, so an anchor that holds itself runs out of depth.
func fits(node *yaml.Node, depth int, budget *int) bool {
	node = resolve(node)
	if *budget -= nodeBytes + len(node.Value); *budget < 0 || depth == 0 {
		return false
	}
	for _, child := range node.Content {
		if !fits(child, depth-1, budget) {
			return false
		}
	}
	return true
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// isTagged reports whether YAML took a leading ! for a tag, and so left it out of the value.
func (r *reader) isTagged(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Style&yaml.TaggedStyle != 0 {
		return node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!")
	}
	// A lone ! leaves no trace but in the text.
	if node.Line < 1 || node.Line > len(r.lines) {
		return false
	}
	line := r.lines[node.Line-1]
	return node.Column >= 1 && node.Column <= len(line) && line[node.Column-1] == '!' &&
		utf8.RuneCountInString(line[:node.Column]) == node.Column
}
