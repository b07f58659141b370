package config

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ecluse/ecluse/internal/render"
)

var (
	// variable finds ${NAME} and $${NAME}, whether well formed or not. It passes
	// over ${{, which is a dollar sign before a template.
	variable     = regexp.MustCompile(`\$?\$\{(?:[^{}][^}]*\}?|\}|$)`)
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

const unsetMessage = "the environment variable %s is not set"

func (v value) fromEnvironment() bool {
	return v.is(yaml.ScalarNode) && variable.MatchString(v.node.Value)
}

// expand replaces each ${NAME} with what lookup gives. ok is false when the value
// is absent or wrong, or when lookup gave nothing: then ${NAME} stays in the text.
func (v value) expand(lookup func(name string) (string, bool)) (text string, ok bool) {
	if text, ok = v.literal(); !strings.Contains(text, "${") {
		return text, ok
	}
	text = variable.ReplaceAllStringFunc(text, func(written string) string {
		if strings.HasPrefix(written, "$$") {
			return written[1:]
		}
		name, closed := strings.CutSuffix(written[len("${"):], "}")
		if !closed || !variableName.MatchString(name) {
			v.fail("%q is not a variable: write ${NAME}, which takes no default, or $${ to keep the text as it is", written)
		} else if filling, set := lookup(name); set {
			return filling
		}
		ok = false
		return written
	})
	return text, ok
}

// text reads a name or a limit. Every command needs those, so an unset variable
// is a mistake, and they are shown, so they are no secret.
func (v value) text() (text string, ok bool) {
	text, ok = v.expand(func(name string) (string, bool) {
		filling, set := v.r.lookupEnv(name)
		if !set {
			v.fail(unsetMessage, name)
		}
		v.r.settings[name] = filling
		return filling, set
	})
	if text = strings.TrimSpace(text); ok && text == "" {
		v.fail("is empty: give it a value, or remove the key")
		return "", false
	}
	return text, ok
}

// secret reads a value that may hold a secret. An unset variable is left for
// whoever needs the value, and meanwhile ok is false.
func (v value) secret() (text string, ok bool) { return v.expand(v.lookupSecret) }

// word is a secret without the space or line end that came with it.
func (v value) word() (text string, ok bool) {
	text, ok = v.secret()
	return strings.TrimSpace(text), ok
}

// template is a secret that is checked as a template. A variable's value is never
// read as part of the template.
func (v value) template(place render.Place) (source string, ok bool) {
	source, ok = v.expand(func(name string) (string, bool) {
		filling, set := v.lookupSecret(name)
		return render.Literal(strings.TrimRight(filling, "\r\n")), set
	})
	if ok {
		_, err := render.Parse(v.path(), source, place)
		v.refuse(err, "a valid template (for a URL: http or https, with a fixed host)")
	}
	return source, ok
}

func (v value) lookupSecret(name string) (string, bool) {
	project := v.r.project
	filling, set := v.r.lookupEnv(name)
	if !set {
		project.unset = append(project.unset, v.mistake(unsetMessage, name))
	} else if secret := strings.TrimSpace(filling); secret != "" {
		project.Secrets = append(project.Secrets, secret)
	}
	return filling, set
}
