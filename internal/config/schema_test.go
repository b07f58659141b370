package config_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"
)

func readSchema(t *testing.T) *jsonschema.Schema {
	var schema jsonschema.Schema
	data, err := os.ReadFile("../../ecluse.schema.json")
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &schema
}

// The reader lists the keys that it knows when it meets one that it does not.
func TestTheSchemaHasTheKeysOfTheReader(t *testing.T) {
	root := readSchema(t)
	var walk func(schema *jsonschema.Schema, around string)
	walk = func(schema *jsonschema.Schema, around string) {
		inside := func(key string) string { return fmt.Sprintf(around, "{"+key+": %s}") }
		switch {
		case schema.Ref != "":
			walk(root.Defs[strings.TrimPrefix(schema.Ref, "#/$defs/")], around)
		case len(schema.Properties) > 0:
			probe := "{qqqqqqqqqq: 1}"
			if schema.Properties["run"] != nil {
				probe = "{qqqqqqqqqq: 1, run: x}"
			}
			_, err := loadFile(write(t, t.TempDir(), "ecluse.yaml", fmt.Sprintf(around, probe)), env{}.lookup)
			known := regexp.MustCompile(`the keys here are ([^)]*)`).FindStringSubmatch(fmt.Sprint(err))
			listed := slices.Sorted(maps.Keys(schema.Properties))
			if known == nil || !slices.Equal(slices.Sorted(strings.SplitSeq(known[1], ", ")), listed) {
				t.Errorf("at %s the schema has %v, but the reader says: %v", around, listed, err)
			}
			for key, property := range schema.Properties {
				walk(property, inside(key))
			}
		case schema.AdditionalProperties != nil:
			walk(schema.AdditionalProperties, inside("name"))
		}
	}
	walk(root, "%s")
}

func TestTheSchemaTakesTheExamplesAndNoMisspeltKey(t *testing.T) {
	schema, err := readSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var document any
		if err := yaml.Unmarshal(text, &document); err != nil {
			return err
		}
		plain, _ := json.Marshal(document)
		_ = json.Unmarshal(plain, &document)
		return schema.Validate(document)
	}
	examples, _ := filepath.Glob("../../examples/*/ecluse.yaml")
	for _, file := range append(examples, "../../ecluse.yaml") {
		text, _ := os.ReadFile(file)
		if err := validate(text); err != nil || len(text) == 0 {
			t.Errorf("%s: %v", file, err)
		}
	}
	if validate([]byte("queues: {q: {concurency: 2}}")) == nil {
		t.Error("a misspelt key was taken")
	}
}
