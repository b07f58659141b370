package config_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/internal/config"
	"github.com/ecluse/ecluse/internal/glob"
)

func TestAnIndexTakesWhatItsKeysLeaveUnsaidFromItsTrigger(t *testing.T) {
	hook := mustLoad(t, `
repos: {app: ., site: ./site}
hooks:
  Re-index:
    on: {push: {repos: site, branches: live, paths: "docs/**"}}
    index: {via: ai, model: m, pgvector: "${URL}"}`+gateway, env{"URL": "postgres://db/x\n"}).Hooks["Re-index"]
	want := &config.Index{
		Model: "m", Repo: "site", Branch: "live", Paths: glob.List{"docs/**"}, ChunkBytes: 2000, MaxFileBytes: 1_000_000, Batch: 100,
		Postgres: "postgres://db/x", Table: "docs_re_index",
	}
	if diff := cmp.Diff(want, hook.Index); diff != "" || hook.Via != "docs/ai" {
		t.Errorf("via %s, and %s", hook.Via, diff)
	}
}

func TestAnAgentsParametersKeepTheirTypes(t *testing.T) {
	agent := mustLoad(t, `
hooks:
  ask:
    agent:
      via: ai
      model: m
      prompt: p
      max_diff_bytes: 0
      parameters:
        seed: ${SEED}
        user: "12"
        stop: [END, null]
        response_format: {type: json_object, strict: true}`+gateway, env{"SEED": "7"}).Hooks["ask"].Agent
	got, _ := json.Marshal(agent.Parameters)
	if want := `{"response_format":{"strict":true,"type":"json_object"},"seed":7,"stop":["END",null],"user":"12"}`; string(got) != want || agent.MaxDiffBytes != 0 {
		t.Errorf("got %s, and %d bytes of diffs", got, agent.MaxDiffBytes)
	}
}
