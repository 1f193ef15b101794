package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func run(t *testing.T, folder, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), rig.Program(t, program), args...)
	command.Dir = folder
	command.Env = append(os.Environ(), "NODE_ENV=development") // Only then does StrictMode run effects twice.
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
}

// buildApp packs the npm package, installs it in a copy of app/, checks the types and
// returns the folder that Vite builds.
func buildApp(t *testing.T) string {
	tools, err := filepath.Abs("node_modules")
	rig.Must(t, err)
	rig.Node(t, "--version") // It skips the test if those are missing.

	// The app finds React and Vite in its parent's node_modules, so no registry is asked.
	parent := t.TempDir()
	app := filepath.Join(parent, "app")
	rig.Must(t, os.Symlink(tools, filepath.Join(parent, "node_modules")))
	rig.Must(t, os.CopyFS(app, os.DirFS("app")))

	run(t, "../../relay", "npm", "pack", "--pack-destination", parent)
	tarballs, err := filepath.Glob(filepath.Join(parent, "jsondrip-*.tgz"))
	rig.Must(t, err)
	run(t, app, "npm", append([]string{"install", "--offline", "--no-audit", "--no-fund"}, tarballs...)...)
	run(t, app, "node", filepath.Join(tools, "typescript/bin/tsc"))
	run(t, app, "node", filepath.Join(tools, "vite/bin/vite.js"), "build")
	return filepath.Join(app, "dist")
}

// npm installs only the root of a git repository, so the root has a copy of relay's manifest.
func TestThePackageInstallsFromAGitURL(t *testing.T) {
	atRoot, err := os.ReadFile("../../package.json")
	rig.Must(t, err)
	inRelay, err := os.ReadFile("../../relay/package.json")
	rig.Must(t, err)
	if diff := cmp.Diff(string(inRelay), strings.ReplaceAll(string(atRoot), "relay/", "")); diff != "" {
		t.Errorf("the manifests differ in more than their paths (-relay +root):\n%s", diff)
	}

	// A repository of its own lets the test see files that are not committed yet.
	repository, app := t.TempDir(), t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(repository, "package.json"), atRoot, 0o600))
	rig.Must(t, os.CopyFS(filepath.Join(repository, "relay"), os.DirFS("../../relay")))
	run(t, repository, "git", "init")
	run(t, repository, "git", "add", ".")
	run(t, repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Add the package")

	rig.Must(t, os.WriteFile(filepath.Join(app, "package.json"), []byte("{}"), 0o600))
	run(t, app, "npm", "install", "--offline", "--no-audit", "--no-fund", "git+file://"+repository)
	run(t, app, "node", "--input-type=module", "--eval", `import { View } from "jsondrip"; new View();`)
}

// serveApp returns the app's URL, and a count of the model's calls. Reading an answer
// takes the app's bearer token.
func serveApp(t *testing.T, dist string, response streamtest.Response) (string, *atomic.Int32) {
	var (
		hub   relay.Hub
		calls atomic.Int32
	)
	var model relay.Model = func(context.Context) (*stream.Stream, error) {
		calls.Add(1)
		return stream.New(response.Source()), nil
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServer(http.Dir(dist)))
	mux.Handle("POST /report", private(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = relay.Serve(w, r, model, relay.Interval(0)) // The verdict is judged as the page got it.
	})))
	mux.HandleFunc("POST /reports", func(w http.ResponseWriter, r *http.Request) {
		id, err := hub.Start(r.Context(), model, relay.Interval(0))
		if err != nil {
			t.Error(err)
		}
		_, _ = io.WriteString(w, "/reports/"+id)
	})
	mux.Handle("GET /reports/{id}", private(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hub.Subscribe(w, r, r.PathValue("id"))
	})))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Cleanup(hub.Close)
	return server.URL, &calls
}

// rendered is what a scenario of react.js returns.
type rendered struct {
	State    string
	Sections []string
	Renders  []int // of the whole answer, and then of each section
}

func TestReactHookInAViteApp(t *testing.T) {
	dist := buildApp(t)

	t.Run("only the growing section renders", func(t *testing.T) {
		const sections, deltasEach = 8, 4
		var texts, want []string
		for i := range sections {
			text, err := json.Marshal(map[string]any{"heading": fmt.Sprint("第", i), "lines": []string{"<b>one</b>", "two"}})
			rig.Must(t, err)
			texts, want = append(texts, string(text)), append(want, fmt.Sprintf("第%d: <b>one</b> two", i))
		}
		url, calls := serveApp(t, dist, streamtest.Response{
			Text:  `{"sections":[` + strings.Join(texts, ",") + `]}`,
			Sizes: []int{len(texts[0])/deltasEach + 1},
			Delay: 50 * time.Millisecond,
		})
		for name, got := range rig.Browse[rendered](t, "react", url, "ask", "follow", "remount") {
			t.Logf("%s: renders of the page, and of each section: %v", name, got.Renders)
			rig.Check(t, rendered{"complete", want, got.Renders}, got)
			// A section may straddle one more delta, and StrictMode runs a first effect twice.
			if most := slices.Max(got.Renders[1:]); most > deltasEach+2 {
				t.Errorf("%s: a section rendered %d times", name, most)
			}
			if name != "remount" && got.Renders[0] < 2*(deltasEach+2) {
				t.Errorf("%s: only %d renders of the page, which shows nothing", name, got.Renders[0])
			}
		}
		rig.Check(t, 3, calls.Load())
	})

	t.Run("64-bit ids keep their digits", func(t *testing.T) {
		url, _ := serveApp(t, dist, streamtest.Response{Text: `{"sections":[{"id":1234567890123456789},{"id":1234567890123456790},{"id":7}]}`})
		for _, got := range rig.Browse[rendered](t, "react", url, "ask", "follow") {
			rig.Check(t, rendered{"complete", []string{"1234567890123456789: ", "1234567890123456790: ", "7: "}, got.Renders}, got)
		}
	})

	t.Run("an answer that does not end", func(t *testing.T) {
		url, _ := serveApp(t, dist, streamtest.Response{Text: `{"sections":[{"heading":"Stalled`, Ending: streamtest.Stall()})
		want := map[string]rendered{
			"abort":    {State: "stopped", Sections: []string{"Stalled: "}},
			"askAgain": {State: "running"},
			"unmount":  {State: "left"},
			"offline":  {State: "failed"},
		}
		for name, got := range rig.Browse[rendered](t, "react", url, slices.Collect(maps.Keys(want))...) {
			got.Renders = nil
			rig.Check(t, map[string]rendered{name: want[name]}, map[string]rendered{name: got})
		}
	})
}
