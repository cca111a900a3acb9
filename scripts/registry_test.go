//go:build unix

package scripts_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/jev-mcp/jev-mcp/internal/testkit"
)

// registryModule is the MCP registry's own source, which holds each schema that it accepts.
const registryModule = "github.com/modelcontextprotocol/registry@v1.7.0"

func wantValidForTheRegistry(t *testing.T, file string) {
	t.Helper()
	outside := t.TempDir() // There the download leaves go.sum alone.
	run(t, outside, nil, "go", "mod", "download", registryModule)
	var server map[string]any
	noError(t, json.Unmarshal(read(t, file), &server))
	date := path.Base(path.Dir(fmt.Sprint(server["$schema"])))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(moduleCache(t), registryModule, "internal", "validators", "schemas", date+".json"))
	noError(t, err)
	noError(t, schema.Validate(server))
}

func moduleCache(t *testing.T) string {
	t.Helper()
	return strings.TrimSpace(run(t, testkit.Root(), nil, "go", "env", "GOMODCACHE"))
}

func testServerJSON(t *testing.T, dist, bundle string) {
	wantValidForTheRegistry(t, filepath.Join(testkit.Root(), "server.json"))
	wantValidForTheRegistry(t, filepath.Join(dist, "server.json"))
	type entry struct{ RegistryType, Identifier, Version, FileSha256 string }
	type server struct {
		Version  string
		Packages []entry
	}
	var got server
	noError(t, json.Unmarshal(read(t, dist, "server.json"), &got))
	want := server{Version: "9.8.7", Packages: []entry{{
		RegistryType: "mcpb",
		Identifier:   "https://" + module + "/releases/download/v9.8.7/" + bundle,
		Version:      "9.8.7",
		FileSha256:   fmt.Sprintf("%x", sha256.Sum256(read(t, dist, bundle))),
	}}}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
