package httpapi

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/ecluse/ecluse/internal/gate"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/plainjson"
	"github.com/ecluse/ecluse/internal/service"
)

func newHuma(mux *http.ServeMux) huma.API {
	format := huma.Format{Marshal: plainjson.WriteLine, Unmarshal: json.Unmarshal}
	config := huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{Title: "Écluse", Version: "1", Description: "Durable queues that keep to a provider's quota."},
			Components: &huma.Components{
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
			Security: []map[string][]string{{"token": {}}},
		},
		Formats:                      map[string]huma.Format{"application/json": format, "json": format},
		Transformers:                 []huma.Transformer{nameTheFault},
		RejectUnknownQueryParameters: true,
		// Replies may gain fields.
		AllowAdditionalPropertiesByDefault: true,
	}
	api := humago.New(slashedPaths{mux}, config)
	schemas := api.OpenAPI().Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[job.State](), reflect.TypeFor[stateSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[job.Trigger](), reflect.TypeFor[triggerSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[gate.Setting](), reflect.TypeFor[settingSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[service.Role](), reflect.TypeFor[roleSchema]())
	return api
}

// slashedPaths lets a last parameter named path hold slashes, which OpenAPI cannot spell.
type slashedPaths struct{ *http.ServeMux }

func (m slashedPaths) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	m.ServeMux.HandleFunc(strings.Replace(pattern, "{path}", "{path...}", 1), handler)
}

// These describe the enums, whose own packages know nothing of OpenAPI.
type (
	stateSchema   string
	triggerSchema string
	settingSchema string
	roleSchema    string
)

func (stateSchema) Schema(huma.Registry) *huma.Schema   { return enum(job.States()...) }
func (triggerSchema) Schema(huma.Registry) *huma.Schema { return enum(job.Triggers()...) }
func (settingSchema) Schema(huma.Registry) *huma.Schema { return enum(gate.Settings()...) }
func (roleSchema) Schema(huma.Registry) *huma.Schema {
	return enum(service.Viewer, service.Operator, service.Admin)
}

func enum[T ~string](values ...T) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func (a *API) jsonContent(t reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/json": {Schema: a.huma.OpenAPI().Components.Schemas.Schema(t, true, "")}}
}

// requestBody describes a body which, unlike a reply, may hold no other field.
func (a *API) requestBody(t reflect.Type) *huma.RequestBody {
	a.huma.OpenAPI().Components.Schemas.Schema(t, false, "").AdditionalProperties = false
	return &huma.RequestBody{Content: a.jsonContent(t)}
}

func bytesContent(mediaType string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
}

// document serves the OpenAPI document, which says nothing of any project.
func (a *API) document() http.HandlerFunc {
	encode := sync.OnceValues(a.huma.OpenAPI().MarshalJSON)
	return func(w http.ResponseWriter, r *http.Request) {
		document, err := encode()
		if err != nil {
			a.refuse(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document)
	}
}
