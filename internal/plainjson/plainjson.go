// Package plainjson writes JSON that leaves <, > and & as they are, so that the
// strings of an input or a result come out as they were written.
package plainjson

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
)

// Marshal encodes value on one line. In all else it is like encoding/json's.
func Marshal(value any) (jsontext.Value, error) {
	return json.Marshal(value, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))
}

// Indented is Marshal for people to read.
func Indented(value any) (jsontext.Value, error) {
	encoded, err := Marshal(value)
	if err == nil {
		err = encoded.Indent(jsontext.WithIndent("  "))
	}
	return encoded, err
}

// WriteLine writes value and a line end, in one call to w.
func WriteLine(w io.Writer, value any) error {
	encoded, err := Marshal(value)
	if err == nil {
		_, err = w.Write(append(encoded, '\n'))
	}
	return err
}
