package jsondrip_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var (
	// program matches a Go block, and the block of its output if one follows.
	program = regexp.MustCompile("(?s)```go\n(.*?)\n```\n(?:\n```output\n(.*?)```)?")

	mainClause = regexp.MustCompile(`(?m)^package main$`)
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	fenced     = regexp.MustCompile("(?ms)^```.*?^```$")
	quoted     = regexp.MustCompile("````.*?````|`.*?`")

	// punctuation matches what GitHub leaves out of a heading's anchor, in any script.
	punctuation = regexp.MustCompile(`[^\pL\pM\pN_ -]`)
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	top, _ := filepath.Glob("*.md") // Only a bad pattern fails.
	docs, _ := filepath.Glob("docs/*.md")
	below, _ := filepath.Glob("docs/*/*.md")
	pages := map[string]string{}
	for _, name := range slices.Concat(top, docs, below) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestGoInTheManualCompilesAndPrintsWhatItShows(t *testing.T) { checkPrograms(t, manual(t)) }

func TestProgramsOfTheReleasedManualStillWork(t *testing.T) {
	const name = "testdata/manual-0.2.0.md"
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	checkPrograms(t, map[string]string{name: string(page)})
}

// startProvider starts the provider that the programs of the READMEs ask. Like a model, it
// answers in the language of the request.
func startProvider(t *testing.T) {
	t.Helper()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		text := `{"cities": [{"name": "苏州"}, {"name": "Lima"}, {"name": "Os`
		if strings.Contains(string(request), "川菜") {
			text = `{"dishes": [{"name": "麻婆豆腐"}, {"name": "回锅肉"}, {"name": "宫保`
		}
		streamtest.Response{Text: text, Ending: streamtest.Length()}.ServeHTTP(w, r)
	}))
	t.Cleanup(provider.Close)
	t.Setenv("OPENAI_BASE_URL", provider.URL)
	t.Setenv("OPENAI_API_KEY", "none")
}

// A block is one Go block of a page.
type block struct {
	dir    string // the folder of its package, which is named after the page
	code   string
	output string // what the page says that it prints, if anything
}

func blocksOf(pages map[string]string) []block {
	var blocks []block
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		for i, match := range program.FindAllStringSubmatch(pages[name], -1) {
			dir := fmt.Sprintf("manual/%s.%d", strings.ReplaceAll(filepath.ToSlash(name), "/", "-"), i+1)
			blocks = append(blocks, block{dir: dir, code: match[1], output: match[2]})
		}
	}
	return blocks
}

// runnerSource is a program that runs the block which its argument names.
const runnerSource = `package main

import "os"

%s
func main() {
	name := os.Args[1]
	os.Args = os.Args[:1]
	map[string]func(){%s}[name]()
}
`

// buildBlocks compiles every block, and returns one executable that can run each of those with
// an output. Linking is the slow step, so each program becomes a library of that executable.
// An overlay makes the blocks packages of this module, without writing to the tree.
func buildBlocks(t *testing.T, blocks []block) string {
	t.Helper()
	files := map[string]string{}
	var imports, mains strings.Builder
	for i, b := range blocks {
		code, alias := b.code, "_"
		if mainClause.MatchString(code) {
			code = mainClause.ReplaceAllString(code, "package block") + "\n\nfunc Main() { main() }\n"
		}
		if b.output != "" {
			alias = fmt.Sprint("block", i)
			fmt.Fprintf(&mains, "%q: %s.Main, ", b.dir, alias)
		}
		fmt.Fprintf(&imports, "import %s %q\n", alias, "github.com/jsondrip/jsondrip/"+b.dir)
		files[b.dir+"/block.go"] = writeFile(t, "block.go", []byte(code))
	}
	if mains.Len() == 0 {
		t.Fatal("found no program with its output")
	}
	files["manual/runner/main.go"] = writeFile(t, "main.go", fmt.Appendf(nil, runnerSource, &imports, &mains))
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": files})
	if err != nil {
		t.Fatal(err)
	}
	runner := filepath.Join(t.TempDir(), "runner.exe")
	goTool(t, "build", "-buildvcs=false", "-ldflags=-s -w", "-overlay="+writeFile(t, "overlay.json", overlay), "-o", runner, "./manual/runner")
	return runner
}

// checkPrograms builds each Go block of some pages, and runs those that show their output.
func checkPrograms(t *testing.T, pages map[string]string) {
	t.Helper()
	startProvider(t)
	blocks := blocksOf(pages)
	runner := buildBlocks(t, blocks)
	for _, b := range blocks {
		if b.output == "" {
			continue
		}
		printed, err := exec.CommandContext(t.Context(), runner, b.dir).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", b.dir, err, printed)
		} else if diff := cmp.Diff(b.output, string(printed)); diff != "" {
			t.Errorf("%s (-shown +printed):\n%s", b.dir, diff)
		}
	}
}

// anchors returns the names by which a link can point to the headings of a page.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestAnchorsAreThoseOfGitHub(t *testing.T) {
	page := "# `Each`, or Into?\n## 1. Set-up\n```sh\n# a comment\n```\n## 第五步：读取多段 JSON（可选）\n"
	want := []string{"each-or-into", "1-set-up", "第五步读取多段-json可选"}
	if diff := cmp.Diff(want, anchors(page)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, page := range pages {
		prose := quoted.ReplaceAllString(fenced.ReplaceAllString(page, ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading %q", name, target, anchor)
			}
		}
	}
}

func TestTheREADMEsListEveryPage(t *testing.T) {
	pages := manual(t)
	for name := range pages {
		if filepath.Dir(name) != "docs" || strings.HasSuffix(name, ".zh-CN.md") {
			continue
		}
		for _, readme := range []string{"README.md", "README.zh-CN.md"} {
			if !strings.Contains(pages[readme], "("+filepath.ToSlash(name)+")") {
				t.Errorf("%s has no link to %s", readme, name)
			}
		}
	}
}

func TestStreamAndSSELinkOnlyGoSSE(t *testing.T) {
	modules := strings.Fields(goTool(t, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "./stream", "./sse"))
	if diff := cmp.Diff([]string{"github.com/tmaxmax/go-sse"}, slices.Compact(modules)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
