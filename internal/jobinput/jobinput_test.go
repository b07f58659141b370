package jobinput

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/problem"
)

func readAll(inputs Inputs) (string, error) {
	var all []string
	for input, err := range inputs {
		if err != nil {
			return "", err
		}
		all = append(all, string(input))
	}
	return strings.Join(all, " "), nil
}

// savings returns a clean file as editors and shells save it.
func savings(clean string) map[string]string {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	return map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": little, "UTF-16BE": big, "unterminated": strings.TrimSuffix(clean, "\n"),
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", " \n\n"),
	}
}

func TestEverySavingOfAFileGivesTheSameInputs(t *testing.T) {
	for _, test := range []struct {
		read       func(io.Reader) Inputs
		file, want string
	}{
		{Values, "{\"a\": \"é\"}\n\"b\"\n12345678901234567890.10\nnull\n", `{"a":"é"} "b" 12345678901234567890.10 null`},
		{Values, "{\n  \"a\": 1\n}\n{\n  \"a\": 2\n}\n", `{"a":1} {"a":2}`},
		{Values, `{"a":1}{"a":2}`, `{"a":1} {"a":2}`},
		{Values, "[\n  {\"a\": [1]},\n  2\n]\n", `{"a":[1]} 2`},
		{Values, "[1, 2]\n[3]\n", `[1,2] [3]`},
		{Values, `{"a": "\udce9", "a": "<\u00e9>"}`, `{"a":"\udce9","a":"<\u00e9>"}`},
		{Values, "[]\n", ``},
		{Values, "", ``},
		{Lines, "é <b>\n007\n{\"a\": 1}\n", `"é <b>" "007" "{\"a\": 1}"`},
	} {
		for saving, file := range savings(test.file) {
			if got, err := readAll(test.read(strings.NewReader(file))); got != test.want || err != nil {
				t.Errorf("%q, %s: got %s, %v; want %s", test.file, saving, got, err, test.want)
			}
		}
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for _, test := range []struct {
		read       func(io.Reader) Inputs
		file, want string
	}{
		{Values, "1\n\nhello\n", "line 3 is not JSON"},
		{Values, "1\r\n{\"a\": 1\r\n{\"a\": 2}\r\n", "line 2 is not JSON (invalid character '{' after object value (expecting ',' or '}'), at line 3)"},
		{Values, "1\n2027-01-04\n", "line 2 is not JSON (more follows"},
		{Values, "007\n", "line 1 is not JSON (more follows"},
		{Values, "{\"a\": 1},\n{\"a\": 2}\n", "line 1 is not JSON"},
		{Values, "1\n{\"a\":", "line 2 is not JSON (the file ends"},
		{Values, "[\n1,\n{a}\n]", "line 3 is not JSON"},
		{Values, "[\n1\n2\n]", "line 3 is not JSON"},
		{Values, "[\n1,\n]", "line 3 is not JSON"},
		{Values, "[\n1,\n2", "line 3 is not JSON (the file ends"},
		{Values, "[1]\n]", "line 2 is not JSON (invalid character ']'"},
		{Values, "[" + strings.Repeat(`"`+strings.Repeat("x", 1000)+`",`, 5000) + "1]\n2", "line 2 is not JSON (more follows the array"},
		{Values, "1\n\"caf\xe9\"\n", "line 2 is not UTF-8"},
		{Values, "{\x00}\x00", "line 1 is not UTF-8"},
		{Values, "1\n\"" + strings.Repeat("x", job.MaxInputBytes) + "\"", "line 2: an input may hold 1 MiB"},
		{Lines, "a\r\n\r\ncaf\xe9\r\n", "line 3 is not UTF-8"},
	} {
		_, err := readAll(test.read(strings.NewReader(test.file)))
		if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.40q: got %v, want %s", test.file, err, test.want)
		}
	}
}

type endless byte

func (e endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = byte(e)
	}
	return len(buffer), nil
}

func TestAnEndlessInputIsRefused(t *testing.T) {
	for _, read := range []func(io.Reader) Inputs{Values, Lines} {
		_, err := readAll(read(io.MultiReader(strings.NewReader("1\n\""), endless('x'))))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: an input may hold") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFailureToReadIsNotTheEndOfTheFile(t *testing.T) {
	for _, read := range []func(io.Reader) Inputs{Values, Lines} {
		_, err := readAll(read(io.MultiReader(strings.NewReader("1\n2\n"), iotest.ErrReader(io.ErrClosedPipe))))
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnArrayLargerThanAnyInputIsStreamed(t *testing.T) {
	const count = 5000
	element := `"` + strings.Repeat("x", 1000) + `"`
	got, err := readAll(Values(strings.NewReader("[" + strings.Repeat(element+",\n", count-1) + element + "]")))
	if n := strings.Count(got, element); n != count || err != nil {
		t.Errorf("got %d inputs, %v", n, err)
	}
}
