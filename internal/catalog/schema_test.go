package catalog_test

import (
	"encoding"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/kubeparcel/kubeparcel"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/model/platform"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/schemas")

const schemaDir = "../../docs/schemas/"

// TestSchemasAreCurrent is also the generator. Descriptions come from the structs' comments.
func TestSchemasAreCurrent(t *testing.T) {
	reflector := &jsonschema.Reflector{FieldNameTag: "yaml", Anonymous: true, ExpandedStruct: true, Mapper: scalarSchema}
	testenv.Check(t, reflector.AddGoComments(reflect.TypeFor[catalog.Spec]().PkgPath(), "."))
	for name, root := range map[string]reflect.Type{
		"spec.json": reflect.TypeFor[catalog.Spec](), "version.json": reflect.TypeFor[catalog.VersionFile](),
		"skew.json": reflect.TypeFor[catalog.SkewPolicy](), "settings.json": reflect.TypeFor[catalog.Settings](),
	} {
		data, err := json.MarshalIndent(reflector.ReflectFromType(root), "", "  ")
		testenv.Check(t, err)
		if *update {
			testenv.Check(t, os.WriteFile(schemaDir+name, append(data, '\n'), 0o644))
		} else if testenv.ReadFile(t, schemaDir+name) != string(data)+"\n" {
			t.Errorf("docs/schemas/%s is stale; run make goldens", name)
		}
	}
}

func enumOf[T ~string](values []T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}

// scalarSchema describes the types that are read from text, and lists of them, where one value may stand for the list.
func scalarSchema(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[catalog.Schema]():
		return &jsonschema.Schema{Const: 1}
	case reflect.TypeFor[catalog.SettingsSchema]():
		return &jsonschema.Schema{Enum: []any{catalog.FirstSettingsSchema, catalog.TeamSettingsSchema}}
	case reflect.TypeFor[catalog.Phase]():
		return enumOf(catalog.Phases())
	case reflect.TypeFor[catalog.OnUpgrade]():
		return enumOf(catalog.UpgradeActions())
	case reflect.TypeFor[catalog.Switch]():
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.TypeFor[catalog.Component]():
		return enumOf(skew.Components())
	case reflect.TypeFor[platform.Format]():
		return enumOf(platform.Formats())
	}
	if t.Kind() == reflect.Slice {
		if item := scalarSchema(t.Elem()); item != nil {
			return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{item, {Type: "array", Items: item}}}
		}
	}
	if t == reflect.TypeFor[catalog.Text]() || t.Kind() == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return &jsonschema.Schema{Extras: map[string]any{"type": []string{"string", "number", "boolean"}}}
	}
	return nil
}

func validate(t *testing.T, schemaName, text string) error {
	t.Helper()
	schema, err := validator.NewCompiler().Compile(schemaDir + schemaName)
	testenv.Check(t, err)
	var document any
	testenv.Check(t, yaml.Unmarshal([]byte(text), &document))
	asJSON, err := json.Marshal(document)
	testenv.Check(t, err)
	instance, err := validator.UnmarshalJSON(strings.NewReader(string(asJSON)))
	testenv.Check(t, err)
	return schema.Validate(instance)
}

func TestSchemasAcceptTheCatalogAndRefuseATypo(t *testing.T) {
	for pattern, schemaName := range map[string]string{"specs/*": "spec.json", "versions/1.*": "version.json", "versions/skew.yaml": "skew.json"} {
		names, _ := fs.Glob(kubeparcel.Catalog, pattern)
		if len(names) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, name := range names {
			if err := validate(t, schemaName, testenv.ReadFile(t, "../..", name)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	if validate(t, "spec.json", "{schema: 1, contents: [{dst: /a, scr: a}]}") == nil {
		t.Error("the schema accepts the key scr")
	}
}
