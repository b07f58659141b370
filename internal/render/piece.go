package render

import (
	"encoding/json"
	"strings"

	"github.com/ecluse/ecluse/internal/plainjson"
)

// fence stands on both sides of a value in a template's raw output. Neither a
// template nor an encoded value can hold it.
const fence = "\x00"

type (
	// encoded is JSON from the json function: text in a string, itself outside one.
	encoded string
	// ownText belongs to the template, and is not escaped.
	ownText string
)

type kind byte

const (
	ownKind    kind = 0
	stringKind kind = 's'
	nullKind   kind = 'n'
	jsonKind   kind = 'j'
)

// piece is a stretch of the template's own text, or one value as text.
type piece struct {
	kind kind
	text string
}

func spell(value any) (piece, error) {
	switch value := value.(type) {
	case nil:
		return piece{nullKind, ""}, nil
	case string:
		return piece{stringKind, value}, nil
	case encoded:
		return piece{jsonKind, string(value)}, nil
	}
	text, err := plainjson.Marshal(value)
	return piece{jsonKind, string(text)}, err
}

// setApart ends every action that prints.
func setApart(value any) (string, error) {
	if own, ok := value.(ownText); ok {
		return string(own), nil
	}
	spelt, err := spell(value)
	return fence + string(rune(spelt.kind)) + quote(spelt.text) + fence, err
}

// split undoes setApart.
func split(output string) []piece {
	parts := strings.Split(output, fence)
	pieces := make([]piece, len(parts))
	for i, part := range parts {
		if i%2 == 0 {
			pieces[i] = piece{ownKind, part}
			continue
		}
		pieces[i].kind = kind(part[0])
		_ = json.Unmarshal([]byte(part[1:]), &pieces[i].text) // setApart quoted it.
	}
	return pieces
}

func quote(text string) string {
	quoted, _ := plainjson.Marshal(text) // A string always encodes.
	return string(quoted)
}
