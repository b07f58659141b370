package render_test

import (
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/must"
	"github.com/ecluse/ecluse/internal/render"
	"github.com/ecluse/ecluse/retry"
)

func fill(source string, place render.Place, input string) (string, error) {
	template, err := render.Parse("setting", source, place)
	if err != nil {
		return "", err
	}
	return template.Render(render.NewData(job.Event{Attempt: 2, Hook: "h", Input: json.RawMessage(input)}))
}

func TestValuesAreEscapedForTheirPlace(t *testing.T) {
	const input = `{"s": "a/b \"c\"&\n", "big": 123456789012345678901234567890, "id": 9007199254740993, "list": [1, "x"], "none": null, "f": 0.5}`
	for _, c := range []struct {
		place        render.Place
		source, want string
	}{
		{render.URL(), `https://example.com/{{.input.s}}?q={{.input.s | urlquery}}`, `https://example.com/a%2Fb%20%22c%22%26%0A?q=a%2Fb%20%22c%22%26%0A`},
		{render.Header(), `x {{.input.s}}`, `x a/b "c"& `},
		{render.JSON(), `{"a\"": "<{{.input.s}}>", "b": {{.input.s}}}`, `{"a\"": "<a/b \"c\"&\n>", "b": "a/b \"c\"&\n"}`},
		{render.JSON(), `[{{.input.big}}, {{.input.id}}, {{.input.none}}, {{json .input.list}}, "{{.input.list}}"]`,
			`[123456789012345678901234567890, 9007199254740993, null, [1,"x"], "[1,\"x\"]"]`},
		{render.JSON(), `{{define "d"}}{{.s}}{{end}}["{{template "d" .input}}"]`, `["a/b \"c\"&\n"]`},
		{render.Body("application/x-ndjson"), "{{.hook}}\n{{.attempt}}\n", "\"h\"\n2\n"},
		{render.Body("Application/X-WWW-Form-Urlencoded; charset=utf-8"), `a={{.input.s}}`, `a=a%2Fb+%22c%22%26%0A`},
		{render.Body("text/xml"), `<a>{{firstLine .input.s}}</a>`, `<a>a/b &#34;c&#34;&amp;</a>`},
		{render.Escaped(strings.ToUpper), `a {{.hook}} {{.input.list | join "+"}}`, `a H 1+X`},
		{render.Text(), `{{if .push}}p{{else}}-{{end}} {{or .push.branch "none"}} {{with $.input.nope}}x{{end}}`, `- none `},
		{render.Text(), `{{if and (gt .attempt 1) (lt .input.f 0.6)}}yes{{end}}`, `yes`},
		{render.Header(), render.Literal("pa{{{ss}}") + "{{.hook}}", `pa{{{ss}}h`},
	} {
		if got, err := fill(c.source, c.place, input); err != nil || got != c.want {
			t.Errorf("%s\n got %q, %v\nwant %q", c.source, got, err, c.want)
		}
	}
}

func TestMistakesAreNamedAndPermanent(t *testing.T) {
	for _, c := range []struct {
		place               render.Place
		source, input, want string
	}{
		{render.Text(), `{{.push.after}}`, `1`, "setting: the event has no .push.after"},
		{render.Text(), `{{printf "%s" .input.id}}`, `"text"`, "the event has no .input.id"},
		{render.Text(), `{{.hook`, `1`, "bad template: unclosed action"},
		{render.JSON(), `id={{.input}}`, `1`, "does not yield JSON"},
		{render.URL(), `https://{{.input}}/x`, `1`, "host cannot be"},
		{render.URL(), `https://example.com{{.input}}`, `1`, "host cannot be"},
		{render.URL(), `ftp://example.com/`, `1`, "not a web address"},
		{render.URL(), `https://example.com/a/{{.input}}`, `".."`, "another resource"},
		{render.URL(), `https://example.com/a/{{.input}}`, `"../b"`, "another resource"},
		{render.URL(), `https://example.com/a/{{.input}}?b`, `""`, "another resource"},
		{render.URL(), `https://example.com/a/{{.input}}{{.input}}/b`, `"."`, "another resource"},
	} {
		_, err := fill(c.source, c.place, c.input)
		if err == nil || !strings.Contains(err.Error(), c.want) || retry.Judge(err).Verdict != retry.VerdictPermanent {
			t.Errorf("%s with %s: got %v, want %q", c.source, c.input, err, c.want)
		}
	}
}

func FuzzAValueStaysInItsPlace(f *testing.F) {
	for _, seed := range []string{`a/b "c"&d=e#`, "..", "\x00s\"x\"\x00", "\r\nHost: x", "{{.hook}}", `\`, "a{"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		input := string(must.Get(json.Marshal(text)))
		var items []string
		must.Do(json.Unmarshal([]byte(must.Get(fill(`["\\{{.input}}", {{.input}}]`, render.JSON(), input))), &items))
		if !slices.Equal(items, []string{`\` + text, text}) {
			t.Errorf("the body holds %q", items)
		}
		if header := must.Get(fill(`a {{.input}}`, render.Header(), input)); strings.ContainsFunc(header, unicode.IsControl) {
			t.Errorf("the header is %q", header)
		}
		if written, err := fill(`https://example.com/a/{{.input}}?q={{.input}}`, render.URL(), input); err == nil {
			address := must.Get(url.Parse(written))
			if address.Host != "example.com" || address.Path != "/a/"+text || strings.Count(address.EscapedPath(), "/") != 2 ||
				!strings.HasPrefix(path.Clean(address.Path), "/a/") || address.Query().Get("q") != text {
				t.Errorf("the address is %s", written)
			}
		}
		if !strings.Contains(text, "\x00") {
			must.Equal(t, "the literal", must.Get(fill(render.Literal(text)+"{{.hook}}", render.Text(), input)), text+"h")
		}
	})
}

func FuzzNoTemplateLetsAValueThroughUnescaped(f *testing.F) {
	for _, seed := range []string{
		`{{.input.s}}`, `{{define "d"}}{{.s | printf "%s"}}{{end}}{{template "d" .input}}`, `{{block "b" .input}}{{json .}}{{end}}`,
		`{{with $x := .input.no}}{{else with .input}}{{or .no (index . "s")}}{{end}}`, `{{range $k, $v := .input}}{{$v}}{{break}}{{end}}`,
	} {
		f.Add(seed)
	}
	// A long count or a call of itself would only take time.
	slow := regexp.MustCompile(`(?s)\d{2}|range.*(range|0x|')|template.*template`)
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(source, "§") || slow.MatchString(source) {
			t.Skip()
		}
		got, _ := fill(source, render.Escaped(func(string) string { return "" }), `{"s": "§", "list": ["§"]}`)
		if strings.ContainsAny(got, "§\x00") {
			t.Errorf("got %q", got)
		}
	})
}
