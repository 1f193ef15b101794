package serve

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/e2e/servers"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

func TestLlamaIsContinuedPastATokenLimit(t *testing.T) {
	llama := servers.Llama(t)
	for name, ask := range sdks {
		t.Run(name, func(t *testing.T) {
			limited := func(stream bool) []call {
				return []call{{Model: servers.Model, Stream: stream, Extra: map[string]int{"max_tokens": 16, "seed": 1}}}
			}
			rig.Check(t, []reply{{Status: 422, Code: "truncated"}}, ask(t, startGateway(t, llama.URL, "--attempts", "1").url, limited(false)))

			for _, stream := range []bool{false, true} {
				g := startGateway(t, llama.URL, "--constrain", "llama.cpp", "--continue", "prefill", "--attempts", "40")
				got := ask(t, g.url, limited(stream))[0]
				var planned struct {
					City string
					Days int
				}
				if json.Unmarshal([]byte(got.Content), &planned) != nil || planned.City == "" || planned.Days < 1 || got.Finish != "stop" {
					t.Errorf("with stream: %t, got %+v", stream, got)
				}
				if attempts := g.attempts(t); attempts < 2 {
					t.Errorf("with stream: %t, %d attempts are too few to show a continuation", stream, attempts)
				}
				rig.Must(t, g.process.Process.Kill()) // Its connection holds one of llama.cpp's few threads.
			}
		})
	}
}

// attempts returns the gateway's count of its requests to the upstream.
func (g gateway) attempts(t *testing.T) int {
	t.Helper()
	response, err := http.Get(strings.TrimSuffix(g.url, "/v1") + "/metrics")
	rig.Must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	rig.Must(t, err)
	count, err := strconv.Atoi(string(regexp.MustCompile(`jsondrip_attempts_total{.*} (\d+)`).FindSubmatch(metrics)[1]))
	rig.Must(t, err)
	return count
}

func TestSIGTERMLetsRunningRequestsFinish(t *testing.T) {
	asked, resume := make(chan struct{}), make(chan struct{})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-resume
		streamtest.Response{Text: trip}.ServeHTTP(w, r)
	}))
	t.Cleanup(provider.Close)
	g := startGateway(t, provider.URL)
	replies := make(chan []reply)
	go func() { replies <- askFromGo(t, g.url, []call{{Model: "m"}, {Model: "m", Stream: true}}) }()
	<-asked
	<-asked

	rig.Must(t, g.process.Process.Signal(syscall.SIGTERM))
	_, err := g.notes.ReadString('\n') // It says that it is stopping.
	rig.Must(t, err)
	time.Sleep(1500 * time.Millisecond) // The other commands give a signal one second.
	if response, err := http.Get(g.url + "/models"); err == nil {
		response.Body.Close()
		t.Error("a new request was taken")
	}

	close(resume)
	answered := reply{Content: trip, Finish: "stop"}
	rig.Check(t, []reply{answered, answered}, <-replies)
	rig.Must(t, g.process.Wait())
}

// startFlood starts a gateway, and a request whose reply never ends and is never read. It
// then tells the gateway to stop.
func startFlood(t *testing.T, flags ...string) gateway {
	t.Helper()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		words := []byte(strings.Repeat("words ", 10_000))
		for err := error(nil); err == nil; {
			_, err = w.Write(words)
		}
	}))
	t.Cleanup(provider.Close)
	g := startGateway(t, provider.URL, flags...)
	response, err := http.Post(g.url+"/chat/completions", "application/json", strings.NewReader(`{"model":"m","messages":[]}`))
	rig.Must(t, err)
	t.Cleanup(func() { response.Body.Close() })

	rig.Must(t, g.process.Process.Signal(syscall.SIGTERM))
	_, err = g.notes.ReadString('\n') // It says that it is stopping.
	rig.Must(t, err)
	watchdog := time.AfterFunc(30*time.Second, func() { _ = g.process.Process.Kill() }) // The test then sees the kill.
	t.Cleanup(func() { watchdog.Stop() })
	return g
}

func TestAClientThatStopsReadingCannotHoldTheGateway(t *testing.T) {
	rig.Must(t, startFlood(t, "--timeout", "1s").process.Wait())
}

func TestASecondSignalEndsTheGatewayAtOnce(t *testing.T) {
	g := startFlood(t)
	time.Sleep(100 * time.Millisecond) // The note may come before the signal's handler is removed.
	rig.Must(t, g.process.Process.Signal(syscall.SIGTERM))
	rig.Check(t, "signal: terminated", fmt.Sprint(g.process.Wait()))
}

func TestTheManualsScriptsWork(t *testing.T) {
	page, err := os.ReadFile("../../docs/gateway.md")
	rig.Must(t, err)
	provider := streamtest.NewServer(t,
		streamtest.Response{Text: `{"city": "Oslo", "days": 0}`},
		streamtest.Response{Text: `{"city": "Os`, Ending: streamtest.Length()},
		streamtest.Response{Text: `{"city": "Oslo", "days": 3}`},
		streamtest.Response{Refusal: "No."},
		streamtest.Response{Text: "Sure! {city: 'Oslo', days: 3,}"})
	url := startGateway(t, provider.URL).url

	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```js\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		script.WriteString(strings.ReplaceAll(block[1], "http://127.0.0.1:4100/v1", url))
	}
	t.Setenv("OPENAI_API_KEY", "sk-test-0123456789")
	rig.Check(t, "{ city: 'Oslo', days: 3 }\n422 refused 422 the model refused: \"No.\"\n"+`{"city":"Oslo","days":3}`,
		string(rig.Node(t, "--input-type=module", "--eval", script.String())))
}
