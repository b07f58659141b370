package config

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// Run is a command. Either Shell, for sh -c, or Argv is set.
type Run struct {
	Shell string
	Argv  []string
	Env   map[string]string
	// Checkout asks for a throwaway tree at the job's commit.
	Checkout bool
}

// readRun fills in no variable of the command, where a process list would show it.
func readRun(hook *Hook, f *fields) {
	run := &Run{Env: readEnv(f.get("env")), Checkout: or(f.get("checkout").boolean(), false)}
	hook.Run = run
	command := f.get("run")
	for i, item := range command.filledList() {
		text, ok := item.literal()
		if ok && i == 0 && strings.TrimSpace(text) == "" {
			item.fail("is empty: give it a command")
		}
		if command.is(yaml.SequenceNode) {
			run.Argv = append(run.Argv, text)
		} else {
			run.Shell = text
		}
	}
}

func readEnv(v value) map[string]string {
	env := map[string]string{}
	for _, variable := range v.entries() {
		if !variableName.MatchString(variable.key) {
			variable.fail("a variable's name has only letters, digits and _, and does not start with a digit")
		}
		env[variable.key], _ = variable.secret()
	}
	return env
}

// refuseRunKeys explains the keys that only a command has, where there is none.
func refuseRunKeys(hook *Hook, f *fields) {
	for _, key := range []string{"env", "checkout"} {
		if f.get(key).present() && hook.Run == nil && hook.Action != "" {
			f.get(key).fail("goes only with run, not with %s: remove it", hook.Action)
		}
	}
}
