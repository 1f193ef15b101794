package main

import (
	"fmt"
	"strings"
)

const overview = `jsondrip prints the JSON in a language model's output while it arrives, and
says how the output ended.

Usage:
  jsondrip stream [flags] [FILE]      a provider's response body
  jsondrip parse  [flags] [FILE...]   a model's text, or many of them
  jsondrip eval   [flags] FILE...     success rates over many saved outputs
  jsondrip serve  --upstream URL      a gateway that checks every answer

Examples:
  curl -sN "$URL" -d @request.json | jsondrip stream --select '/items/*'
  jsondrip stream --output live --delay 20ms recipe.sse
  echo "Sure! {name: 'Ada', tags: ['a',]}" | jsondrip parse
  jsondrip parse --field output runs.jsonl
  jsondrip eval --schema ticket.json --min-success 0.95 outputs/

Run jsondrip COMMAND --help for the flags of a command.
`

func outputHelp(command string) string {
	var text strings.Builder
	for _, kind := range outputsOf(command) {
		fmt.Fprintf(&text, "  %-9s %s\n", kind.Name, kind.Help)
	}
	return "\nOutputs:\n" + text.String()
}

const statusHelp = `
Exit status:
  0  complete
  1  any other outcome, or a printed value was withdrawn
  2  bad usage, an unreadable file or a bad schema
  3  truncated
`

var commandHelp = map[string]string{
	streamCommand: `Usage: jsondrip stream [flags] [FILE]

Reads a provider's response body (SSE, NDJSON, a JSON array or one JSON object)
from FILE or standard input, and prints the JSON that the model wrote. The
arguments of a tool call are printed at the end, if the call is safe to run.

Examples:
  curl -sN "$URL" -d @request.json | jsondrip stream --select '/items/*'
  jsondrip stream --output live --delay 20ms recipe.sse
  jsondrip stream --output result calls.sse | jq '.parts[] | select(.safe)'
` + outputHelp(streamCommand),

	parseCommand: `Usage: jsondrip parse [flags] [FILE...]

Reads a model's text from FILE or standard input, finds the JSON among prose,
fences and reasoning, repairs the slips that have one reading, and prints it.

Given several files, a folder, --field or --input, it reads them as eval does,
and prints one line for each output, with its id, outcome and documents.

Examples:
  echo "Sure! {name: 'Ada', tags: ['a',]}" | jsondrip parse
  jsondrip parse --schema ticket.json --coerce answer.txt
  jsondrip parse --finish length --output result cut.txt
  jsondrip parse --registry schemas --schema recipe/v1 --migrate latest old.txt
  jsondrip parse --field output runs.jsonl | jq 'select(.error)'
` + outputHelp(parseCommand),

	evalCommand: `Usage: jsondrip eval [flags] FILE...

Reports how many saved outputs were usable, why the others were not, and how
often each field had its expected value. A FILE is a model's text, a provider's
response body, a folder of files, OpenAI's or Anthropic's batch results, or
JSON Lines like this:

  {"id": "a", "text": "{\"n\": 1}", "finish": "stop", "expected": {"n": 1}}

Only "text", or "response" with a provider's body, is required.

Examples:
  jsondrip eval outputs/
  jsondrip eval --schema ticket.json --min-success 0.95 runs.jsonl
  jsondrip eval --by model runs.jsonl
  jsondrip eval --json runs.jsonl | jq .success
  jsondrip eval --expected labels.jsonl --min-accuracy 0.9 batch_output.jsonl
`,

	serveCommand: `Usage: jsondrip serve --upstream URL [flags]

Answers POST /v1/chat/completions in front of a provider. A client changes only
its base URL, and gets a valid document, safe tool calls or an error. A cut
answer is continued, and a bad one is asked for again.

Examples:
  jsondrip serve --upstream https://api.openai.com/v1
  jsondrip serve --upstream http://localhost:8080 --continue prefill
  jsondrip serve --upstream "$URL" --constrain prompt --record answers.jsonl
`,
}

const evalStatusHelp = `
Exit status:
  0  every file was read, and any --min-success and --min-accuracy were met
  1  one was not met, or the run was interrupted
  2  bad usage, a bad schema, or a file or line that could not be read
`

const serveStatusHelp = `
Exit status:
  0  a signal stopped it, and the running requests finished
  2  bad usage, a bad schema, or an address or a file that cannot be used
`

func help(command string) string {
	if command == "" {
		return overview + statusHelp
	}
	sections := []string{commandHelp[command]}
	for _, group := range (&config{command: command}).flagGroups() {
		sections = append(sections, group.title+":\n"+flagSetOf(group).FlagUsagesWrapped(80))
	}
	text := strings.Join(sections, "\n")
	switch command {
	case evalCommand:
		return text + evalStatusHelp
	case serveCommand:
		return text + serveStatusHelp
	}
	return text + statusHelp
}
