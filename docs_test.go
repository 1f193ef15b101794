package jsondrip_test

import (
	"encoding/json"
	"fmt"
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
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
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

// startProvider starts the provider that the README's program asks.
func startProvider(t *testing.T) {
	t.Helper()
	provider := streamtest.NewServer(t, streamtest.Response{
		Text:   `{"cities": [{"name": "苏州"}, {"name": "Lima"}, {"name": "Os`,
		Ending: streamtest.Length(),
	})
	t.Setenv("OPENAI_BASE_URL", provider.URL)
	t.Setenv("OPENAI_API_KEY", "none")
}

// checkPrograms builds each Go block of some pages, and runs those that show their
// output. An overlay makes each a package of this module, without writing to the tree.
func checkPrograms(t *testing.T, pages map[string]string) {
	t.Helper()
	startProvider(t)
	files, outputs := map[string]string{}, map[string]string{}
	var packages []string
	for name, page := range pages {
		for i, block := range program.FindAllStringSubmatch(page, -1) {
			dir := fmt.Sprintf("./manual/%s.%d", strings.ReplaceAll(filepath.ToSlash(name), "/", "-"), i+1)
			files[dir+"/block.go"], packages = writeFile(t, "block.go", []byte(block[1])), append(packages, dir)
			if block[2] != "" {
				outputs[dir] = block[2]
			}
		}
	}
	if len(outputs) == 0 {
		t.Fatal("found no program with its output")
	}
	list, err := json.Marshal(map[string]map[string]string{"Replace": files})
	if err != nil {
		t.Fatal(err)
	}
	overlay := "-overlay=" + writeFile(t, "overlay.json", list)

	goTool(t, append([]string{"build", overlay}, packages...)...)
	for dir, want := range outputs {
		if diff := cmp.Diff(want, goTool(t, "run", "-ldflags=-s -w", overlay, dir)); diff != "" {
			t.Errorf("%s (-shown +printed):\n%s", dir, diff)
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages := manual(t)
	anchor := strings.NewReplacer(" ", "-", "`", "", ",", "", ":", "", ".", "", "'", "")
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(page, ""), -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			isAnchor := func(h []string) bool { return anchor.Replace(strings.ToLower(h[1])) == match[2] }
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor) {
				t.Errorf("%s: %s has no heading %q", name, target, match[2])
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
