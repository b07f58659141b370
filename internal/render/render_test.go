package render_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ecluse/ecluse/internal/job"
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

func TestAnyTextSurvivesAJSONBody(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		input, _ := json.Marshal(text)
		body, err := fill(`["{{.input}}", {{.input}}]`, render.JSON(), string(input))
		var got []string
		if err != nil || json.Unmarshal([]byte(body), &got) != nil || len(got) != 2 || got[0] != text || got[1] != text {
			t.Fatalf("got %q, %v", body, err)
		}
	})
}
