package browser

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

const noJSON = "The answer holds no JSON. The model was asked 2 times. A new attempt replaced a bad answer."

func TestGatewayBannerIsTrue(t *testing.T) {
	const start = `{"title": "粥", "summary": "", "servings": 2, "minutes": 9, `
	binary := buildGateway(t)
	for name, test := range map[string]struct {
		provider        http.Handler
		scenario        string
		heading, detail string
	}{
		"words alone": {
			streamtest.Response{Text: "Sorry, I cannot help"}, "generate",
			"No JSON", noJSON,
		},
		"a Stop that fails": {
			streamtest.Response{Text: recipeStart + strings.Repeat(longStep, 200), Delay: 20 * time.Millisecond}, "failedStop",
			"Not stopped", "The gateway could not be reached. The request may still be running. Press Stop to try again.",
		},
		"a cut inside an enum": {
			streamtest.Response{Text: start + `"heat": "med`, Ending: streamtest.Length()}, "generate:cut",
			"Cut short", "The answer was cut short by the token limit. The card leaves out “heat”, which was not finished.",
		},
		"a missing field": {
			streamtest.Response{Text: start + `"ingredients": [], "steps": ["煮"]}`}, "generate:cut",
			"Invalid", "The answer is not what was asked for: “heat” is required, but missing.",
		},
		"before the first token": {
			streamtest.Response{Ending: streamtest.Stall()}, "waiting:Waiting",
			"Waiting", "The model has not begun its answer.",
		},
		"reasoning": {
			streamtest.Response{Reasoning: "Something spicy.", Ending: streamtest.Stall()}, "waiting:Reasoning",
			"Reasoning", "The model has sent reasoning, but no JSON yet.",
		},
		"a rate limit": {
			http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Retry-After", "20")
				streamtest.Response{Ending: streamtest.Status(429, "Slow down")}.ServeHTTP(w, r)
			}), "waiting:429",
			"Waiting", "The provider answered with status 429, and asked for a pause of 20s. The gateway will ask again.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := httptest.NewServer(test.provider)
			t.Cleanup(func() {
				upstream.CloseClientConnections()
				upstream.Close()
			})
			got := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any", "-attempts", "2").visit(test.scenario)
			rig.Check(t, []string{test.heading, test.detail}, []string{got.Heading, got.Detail})
		})
	}

	t.Run("a gateway that has died", func(t *testing.T) {
		upstream := streamtest.NewServer(t, streamtest.Response{Text: recipeStart, Ending: streamtest.Stall()})
		g := startGateway(t, binary, "-endpoint", upstream.URL, "-model", "any")
		killer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if err := g.process.Kill(); err != nil {
				t.Error(err)
			}
		}))
		defer killer.Close()
		rig.Check(t, "The connection to the gateway was lost. The page is trying to get it back.", g.visit("orphaned:"+killer.URL).Detail)
	})
}
