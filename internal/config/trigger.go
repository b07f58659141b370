package config

import (
	"go.yaml.in/yaml/v4"
)

// On holds a hook's triggers. Any of them may be nil.
type On struct {
	Push     *Push
	Schedule *Schedule
	Alert    *Alert
}

// Alert starts a hook when an alert of its project opens or clears.
type Alert struct{}

func readOn(v value) (on On) {
	f := v.fields()
	if v.keyless() {
		// "on: push" and "on: [push, alert]" name triggers that need no keys.
		f.node = &yaml.Node{Kind: yaml.MappingNode}
		for _, item := range v.list() {
			if name, ok := item.literal(); ok {
				nothing := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
				f.given = append(f.given, entry{name, value{v.r, nothing, v.path(), shown(name), item.line}})
			}
		}
	}
	defer f.done()
	if push := f.get("push"); push.present() {
		on.Push = readPush(push)
	}
	if schedule := f.get("schedule"); schedule.present() {
		on.Schedule = readSchedule(schedule)
	}
	if alert := f.get("alert"); alert.present() {
		alert.fields().done()
		on.Alert = &Alert{}
	}
	return on
}
