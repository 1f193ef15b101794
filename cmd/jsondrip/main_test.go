package main

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/output"
	"github.com/jsondrip/jsondrip/internal/display"
)

func TestUsage(t *testing.T) {
	cases := []runCase{{name: "version", args: "--version", stdout: "jsondrip 0.3.0\n"}}
	for args, phrase := range map[string]string{
		"":                              "name a command",
		"pars":                          `unknown command "pars"`,
		"parse --nope":                  "see jsondrip parse --help",
		"parse --format gemini":         "is for parse in bulk",
		"stream --finish length":        "unknown flag: --finish",
		"stream --format openai":        "openai-chat",
		"parse --output yaml":           "want docs, partial, events, patch, result or live",
		"parse --finish soon":           "want stop or length",
		"parse --select items":          "must start with a slash",
		"parse -s /a -o events":         "--select cannot be used with --output events",
		"stream --choice 1 -o result":   "has every choice",
		"stream a b":                    "reads one file",
		"parse --chunk 0":               "at least 1",
		"parse --delay -1s":             "negative",
		"parse --coerce":                "need --schema",
		"parse --schema=":               "needs a file name",
		"parse --schema -":              "cannot both be standard input",
		"parse --strict --in-reasoning": "allows no reasoning",
		"parse --max-size 1GB":          "such as 500",
		"parse --max-size 513MiB":       "to 512MiB",
		"parse --max-depth 0":           "from 1",
		"parse nowhere.txt":             "open nowhere.txt",
		"stream testdata":               "read testdata",
		"parse --schema nowhere.json":   "open nowhere.json",
		"parse a b -o live":             "--output is for one text",
		"parse --field a -s /a":         "--select is for one text",
		"parse --field a --input text":  "reads records",
		"parse -o message":              "result or live",
		"parse --field=":                "want a key",
		"parse --text-calls":            "--text-calls needs --tools",
		"parse --strict --latex":        "allows no repairs",
		"parse --migrate v2":            "and --registry",
		"eval --min-accuracy /a=2 a":    "from 0 to 1",
		"eval --expected - -":           "cannot both be standard input",
		"eval":                          "needs files",
		"eval --min-success 95 a":       "from 0 to 1",
		"eval --min-success NaN a":      "from 0 to 1",
	} {
		cases = append(cases, runCase{name: args, args: args, stdin: "{}", status: 2, stderr: []string{phrase}})
	}
	runCases(t, cases)
}

func TestGolden(t *testing.T) {
	const messy = "<think>hm</think>Sure:\n```json\n{city: '苏州', \"days\": [1, 2,]}\n```\n{\"a\": oops}\n{\"note\": \"cu"
	calls := say(0, "Checking.") + call(0, "weather", `{"city":"Os`) + call(1, "report", `{"summary": `) + call(0, "", `lo"}`) + finish(0, "length")
	for _, c := range []struct{ name, args, stdin string }{
		{"help", "--help", ""},
		{"help-stream", "stream -h", ""},
		{"help-parse", "help parse", ""},
		{"help-eval", "eval --help", ""},
		{"help-serve", "serve --help", ""},
		{"recipe-steps", "stream " + recipe + " --select /steps/* --delay 1us", ""},
		{"recipe-live", "stream -o live " + recipe, ""},
		{"recipe-cut-result", "stream -o result " + recipeCut, ""},
		{"messy-docs", "parse", messy},
		{"messy-partial", "parse -o partial --chunk 4", messy},
		{"messy-events", "parse -o events", messy},
		{"messy-patch", "parse -o patch --chunk 4", messy},
		{"messy-result", "parse -o result --finish length", messy},
		{"messy-live", "parse -o live", messy},
		{"calls-docs", "stream", calls},
		{"calls-events", "stream -o events", calls},
		{"calls-patch", "stream -o patch", calls},
		{"calls-result", "stream -o result", calls},
		{"calls-live", "stream -o live", calls},
		{"eval-table", "eval --schema testdata/ticket.json testdata/outputs", ""},
		{"eval-list", "eval --list --schema testdata/ticket.json testdata/outputs", ""},
		{"eval-batches", "eval --expected testdata/labels.jsonl testdata/batches", ""},
		{"bulk-outputs", "parse testdata/outputs", ""},
		{"bulk-batches", "parse testdata/batches", ""},
		{"eval-json", "eval --json --schema testdata/ticket.json testdata/outputs", ""},
	} {
		t.Run(c.name, func(t *testing.T) { golden(t, c.name, jsondrip(t, c.args, c.stdin)) })
	}
}

func TestModelTextCannotControlTheTerminal(t *testing.T) {
	const evil = "\x1b[2J\a\r\u009b\x7f\u202e"
	escaped := quote(evil)
	schema := writeFile(t, "closed.json", `{"additionalProperties": false}`)
	for name, body := range map[string]string{
		"value":     say(0, evil+`{`+escaped+`:`+escaped+`}`) + finish(0, "stop"),
		"malformed": say(0, `{`+escaped+`: [`+evil+`]}`) + finish(0, "stop"),
		"cut":       say(0, `{`+escaped+`:"`+evil),
		"no JSON":   say(0, evil) + finish(0, "stop"),
		"call":      strings.Replace(call(0, evil, `{"a`), `"call_0"`, escaped, 1),
		"refusal":   chunk(0, `"delta":{"refusal":`+escaped+`}`) + finish(0, "stop"),
		"reasoning": chunk(0, `"delta":{"reasoning_content":`+escaped+`}`) + finish(0, evil),
		"error":     `data: {"error":{"message":` + escaped + `,"code":` + escaped + "}}\n\n",
		"no body":   evil + "\xff\n",
	} {
		record := `{"id":` + escaped + `,"response":` + quote(body) + `,"expected":{` + escaped + `:1}}`
		runs := map[string]string{
			"stream --schema " + schema: body, "eval --input lines -": record, "eval --json --input lines -": record,
			"eval --list --input lines -": record, "parse --input lines": record,
		}
		for _, kind := range output.Kinds {
			runs["stream -o "+kind.Name] = body
		}
		for args, stdin := range runs {
			got := jsondrip(t, args, stdin)
			text := strings.ReplaceAll(got.Stdout+got.Stderr, "\n", "")
			if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, display.Unsafe) {
				t.Errorf("%s, %s: printed %q", name, args, text)
			}
		}
	}
}
