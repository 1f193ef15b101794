package browser

import (
	"bufio"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var screenshot = flag.String("screenshot", "", "save the gateway's page in this PNG `file`")

const gatewayKey = "sk-the-gateways-key"

// A gateway is the example's program, running until the test ends.
type gateway struct {
	t            *testing.T
	url, logFile string
	process      *os.Process
}

func buildGateway(t *testing.T) string {
	rig.Program(t, "chromium")
	binary := filepath.Join(t.TempDir(), "gateway")
	run(t, "../..", "go", "build", "-o", binary, "./examples/gateway")
	return binary
}

func startGateway(t *testing.T, binary string, flags ...string) gateway {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	rig.Must(t, err)
	defer log.Close()
	command := exec.CommandContext(t.Context(), binary, append(flags, "-listen", "127.0.0.1:0")...)
	command.Env, command.Stderr = append(os.Environ(), "GATEWAY_API_KEY="+gatewayKey), log
	out, err := command.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // It has been killed.
	line, err := bufio.NewReader(out).ReadString('\n')
	rig.Must(t, err)
	return gateway{t, strings.TrimSpace(strings.TrimPrefix(line, "Open ")), log.Name(), command.Process}
}

func (g gateway) log() string {
	text, err := os.ReadFile(g.logFile)
	rig.Must(g.t, err)
	return string(text)
}

// visit runs one scenario of gateway.js.
func (g gateway) visit(scenario string) seen {
	return rig.Browse[seen](g.t, "gateway", g.url, scenario)[scenario]
}

// seen is what the page shows at the end of a scenario.
type seen struct {
	Heading, Detail string // of the banner
	Title, Raw      string
	Above           string // what the card has before its title
	Steps, Labels   []string
	Images          int

	// These come only from the scenario "generate".
	PartlyFilled, HalfEnum bool
	Subscriptions          int
}

// check compares all but the named fields.
func (got seen) check(t *testing.T, want seen, ignored ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(seen{}, ignored...)); diff != "" {
		t.Error("(-want +got)\n" + diff)
	}
}

// folderWith returns a folder for -schemas that has one schema.
func folderWith(t *testing.T, text string) string {
	folder := t.TempDir()
	rig.Must(t, os.Mkdir(filepath.Join(folder, "own"), 0o700))
	rig.Must(t, os.WriteFile(filepath.Join(folder, "own", "v1.json"), []byte(text), 0o600))
	return folder
}

const (
	markup      = `<img src=x onerror=alert(1)>`
	recipeStart = `{"title": "` + markup + `", "summary": "家常菜", "servings": 2, "minutes": 9, "heat": "mild", "ingredients": [], "steps": ["`
	fits        = "The document is whole, and fits the schema."
)

func TestGatewayShowsAnAnswer(t *testing.T) {
	whole := recipeStart + longStep + `", "` + markup + `"]}`
	steps := []string{longStep, markup}
	binary := buildGateway(t)
	for name, test := range map[string]struct {
		switches string
		response streamtest.Response
		want     seen
	}{
		"complete": {
			"", streamtest.Response{Text: "Here " + markup + ":\n\n" + whole},
			seen{Heading: "Complete", Detail: fits, Steps: steps, Subscriptions: 1},
		},
		"dropped": {
			"drop", streamtest.Response{Text: whole},
			seen{Heading: "Complete", Detail: fits + " The page resumed after a dropped connection.", Steps: steps, Subscriptions: 2},
		},
		"cut in the second step": {
			"cut", streamtest.Response{Text: recipeStart + `Cut.", "` + longStep, Ending: streamtest.Length()},
			seen{
				Heading: "Cut short", Detail: "The answer was cut short by the token limit, in item 2 of “steps”.",
				Steps: []string{"Cut.", longStep}, Subscriptions: 1,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.response.Delay, test.response.Sizes = 15*time.Millisecond, []int{2}
			upstream := streamtest.NewServer(t, test.response)
			g := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any")

			want := test.want
			want.Title, want.Raw, want.PartlyFilled = markup, test.response.Text, true
			g.visit("generate:"+test.switches).check(t, want)
			rig.Check(t, 1, len(upstream.Requests()))
		})
	}

	t.Run("nested values have labels", func(t *testing.T) {
		upstream := streamtest.NewServer(t, streamtest.Response{Text: `{"nutrition": {"kcal": 320, "` + markup + `": 12}, "days": [{"a": 1}, {"b": 2}]}`})
		g := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any", "-schemas", folderWith(t, `{"type": "object"}`))
		want := seen{Heading: "Complete", Detail: fits, Labels: []string{"kcal", "320", markup, "12", "a", "b", "1", "", "", "2"}, Subscriptions: 1}
		g.visit("generate").check(t, want, "Raw")
	})
}

func TestGatewayReplays(t *testing.T) {
	g := startGateway(t, buildGateway(t), "-delay", "8ms")

	got := rig.Browse[seen](t, "gateway", g.url, "generate:cut,invalid", "generate:messy", "again:slow", "again:down")
	replaced := got["generate:cut,invalid"]
	rig.Check(t, []string{"Cut short", "麻婆豆腐 Mapo tofu"}, []string{replaced.Heading, replaced.Title})
	checkHas(t, replaced.Detail, "replaced a bad answer")
	messy := got["generate:messy"]
	rig.Check(t, []string{"Complete", "", "番茄炒蛋 Tomato and egg"}, []string{messy.Heading, messy.Above, messy.Title})
	checkHas(t, messy.Raw, "Enjoy your meal!")
	got["again:slow"].check(t, seen{Heading: "Starting", Detail: "The gateway has not answered yet."})
	got["again:down"].check(t, seen{Heading: "Failed", Detail: "The gateway could not be reached."})

	rig.Check(t, map[string][]string{
		"phone":    {"banner", "title", "facts", "width", "help", "count"},
		"laptop":   {"banner", "title", "facts", "width", "scroll"},
		"keyboard": {"state", "cut"},

		"reloadSwitches:cut,drop": {"cut", "drop", "(2 on)"},
	}, rig.Browse[[]string](t, "gateway", g.url, "phone", "laptop", "keyboard", "reloadSwitches:cut,drop"))
}

func checkHas(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text)
	}
}

func TestGatewayPaysOnce(t *testing.T) {
	binary := buildGateway(t)

	t.Run("two clicks, a reload and Stop", func(t *testing.T) {
		var requests atomic.Int32
		left := make(chan struct{}, 10)
		upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			defer func() { left <- struct{}{} }()
			_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the client leaves.
			streamtest.Response{Text: recipeStart + "Simmer", Ending: streamtest.Stall()}.ServeHTTP(w, r)
		}))
		t.Cleanup(upstream.Close)
		got := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any").visit("reloadAndStop:Simmer")
		got.check(t, seen{Heading: "Stopped", Detail: "The answer was stopped.", Title: markup, Steps: []string{"Simmer"}}, "Raw")
		rig.Check(t, 1, requests.Load())
		select {
		case <-left:
		case <-time.After(10 * time.Second):
			t.Error("the paid request goes on")
		}
	})

	t.Run("a reload before the gateway's reply", func(t *testing.T) {
		upstream := streamtest.NewServer(t, streamtest.Response{Text: recipeStart + `Simmer"]}`})
		got := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any").visit("reloadEarly")
		got.check(t, seen{Heading: "Complete", Detail: fits, Title: markup, Steps: []string{"Simmer"}}, "Raw")
		rig.Check(t, 1, len(upstream.Requests()))
	})
}

func TestGatewayNamesTheCause(t *testing.T) {
	binary := buildGateway(t)
	for name, test := range map[string]struct {
		ending                streamtest.Ending
		requests              int
		heading, tries, cause string
	}{
		"a refused key": {
			streamtest.Status(401, "Incorrect API key provided: "+gatewayKey), 1,
			"Failed", "", "The provider refused the key (status 401). Check GATEWAY_API_KEY.",
		},
		"429 every time": {
			streamtest.Status(429, "Slow down"), 3,
			"Failed", " It failed after 3 tries.", "The provider's rate limit or quota was reached (status 429). Wait, or check the account.",
		},
		"silence": {
			streamtest.Stall(), 3,
			"Cut short", " The model was asked 3 times.", "The provider went silent. Check that it is running, or raise -timeout.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := streamtest.NewServer(t, streamtest.Response{Ending: test.ending})
			g := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any", "-timeout", "500ms")
			g.visit("generate").check(t, seen{Heading: test.heading, Detail: test.cause + test.tries, Subscriptions: 1})
			rig.Check(t, test.requests, len(upstream.Requests()))
			rig.Check(t, test.requests, strings.Count(g.log(), test.cause))
			rig.Check(t, false, strings.Contains(g.log(), gatewayKey))
		})
	}
}

func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("it runs only with -screenshot")
	}
	g := startGateway(t, buildGateway(t), "-delay", "35ms")
	scenario := "screenshot:" + *screenshot
	rig.Check(t, "saved", rig.Browse[string](t, "gateway", g.url, scenario)[scenario])
}
