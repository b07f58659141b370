package parse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const longestMessage = 300

// Fault is what a failed reply says of itself.
type Fault struct {
	// Codes are its machine-readable names, wherever the provider puts them.
	Codes []string
	// Message is its text for people: one printable line of bounded length.
	Message string
	// Wait is a delay given in the body, as written.
	Wait string
	// RoundedDown is set when that delay may be up to a second short.
	RoundedDown bool
	// Daily is set when the quota at fault is a daily one of Google's.
	Daily bool
}

// Has reports whether the fault bears one of the codes.
func (f Fault) Has(codes ...string) bool {
	return slices.ContainsFunc(f.Codes, func(code string) bool { return slices.Contains(codes, code) })
}

// ReadFault reads a body in JSON, XML or plain text.
func ReadFault(header http.Header, body []byte) Fault {
	var fault Fault
	awsType, _, _ := strings.Cut(header.Get("X-Amzn-Errortype"), ":")
	fault.addCodes(awsType)
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	var document any
	switch {
	case json.Unmarshal(body, &document) == nil:
		fault.readJSON(document)
		fault.Message = cmp.Or(fault.Message, string(body))
	case bytes.HasPrefix(body, []byte("<")):
		fault.readXML(body)
	default:
		fault.Message = string(body)
	}
	fault.Message = Line(fault.Message)
	return fault
}

func (f *Fault) addCodes(codes ...string) {
	for _, code := range codes {
		// AWS puts a namespace before its codes.
		if code = code[strings.LastIndexByte(code, '#')+1:]; code != "" {
			f.Codes = append(f.Codes, code)
		}
	}
}

func (f *Fault) readJSON(document any) {
	if list, ok := document.([]any); ok && len(list) > 0 {
		document = list[0]
	}
	inner := field(document, "error")
	f.addCodes(text(document, "__type"), text(document, "code"), text(inner),
		text(inner, "code"), text(inner, "type"), text(inner, "status"), text(inner, "details", "error_code"))
	for _, each := range list(inner, "errors") {
		f.addCodes(text(each, "reason"))
	}
	f.Message = cmp.Or(text(inner, "message"), text(document, "message"), text(document, "Message"),
		text(document, "status", "error"), text(document, "detail"), text(inner))
	f.Wait = text(document, "retry_after")
	for _, detail := range list(inner, "details") {
		if delay := text(detail, "retryDelay"); delay != "" {
			f.Wait, f.RoundedDown = delay, true
		}
		for _, violation := range list(detail, "violations") {
			id := text(violation, "quotaId")
			f.Daily = f.Daily || strings.Contains(id, "PerDay") || strings.Contains(id, "Daily")
		}
	}
}

// readXML takes AWS's Code and Message, or the title of an HTML page.
func (f *Fault) readXML(body []byte) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict = false
	var element string
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
		case xml.EndElement:
			element = ""
		case xml.CharData:
			switch element {
			case "Code":
				f.addCodes(strings.TrimSpace(string(token)))
			case "Message", "title":
				f.Message = cmp.Or(f.Message, string(token))
			}
		}
	}
}

func field(value any, path ...string) any {
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

func list(value any, path ...string) []any {
	items, _ := field(value, path...).([]any)
	return items
}

func text(value any, path ...string) string {
	switch found := field(value, path...).(type) {
	case string:
		return found
	case float64:
		return strconv.FormatFloat(found, 'g', -1, 64)
	default:
		return ""
	}
}

// Line makes a provider's text fit for a message: printable, on one line, and short.
func Line(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := strings.Join(words, " ")
	if len(line) > longestMessage {
		line = line[:longestMessage] + "…"
	}
	return strings.ToValidUTF8(line, "")
}
