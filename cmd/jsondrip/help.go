package main

const overview = `jsondrip prints the JSON in a language model's output while it arrives, and
says how the output ended.

Usage:
  jsondrip stream [flags] [FILE]    a provider's response body
  jsondrip parse  [flags] [FILE]    a model's text
  jsondrip eval   [flags] FILE...   success rates over many saved outputs

Examples:
  curl -sN "$URL" -d @request.json | jsondrip stream --select '/items/*'
  jsondrip stream --output live --delay 20ms recipe.sse
  echo "Sure! {name: 'Ada', tags: ['a',]}" | jsondrip parse
  jsondrip eval --schema ticket.json --min-success 0.95 outputs/

Run jsondrip COMMAND --help for the flags of a command.
`

const outputHelp = `
Outputs:
  docs      each complete document, one a line
  partial   the open document after each delta that changed it
  events    one JSON object an event
  patch     RFC 6902 operations, and "append" for strings, after each delta
  result    one object at the end, with every part and the outcome
  live      the document redrawn as it grows, then the verdict
`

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
` + outputHelp,

	parseCommand: `Usage: jsondrip parse [flags] [FILE]

Reads a model's text from FILE or standard input, finds the JSON among prose,
fences and reasoning, repairs the slips that have one reading, and prints it.

Examples:
  echo "Sure! {name: 'Ada', tags: ['a',]}" | jsondrip parse
  jsondrip parse --schema ticket.json --coerce answer.txt
  jsondrip parse --finish length --output result cut.txt
` + outputHelp,

	evalCommand: `Usage: jsondrip eval [flags] FILE...

Reports how many saved outputs were usable, why the others were not, and how
often each field had its expected value. A FILE is a model's text, a provider's
response body, a folder of files, or JSON Lines (.jsonl or .ndjson) like this:

  {"id": "a", "text": "{\"n\": 1}", "finish": "stop", "expected": {"n": 1}}

Only "text", or "response" with a provider's body, is required.

Examples:
  jsondrip eval outputs/
  jsondrip eval --schema ticket.json --min-success 0.95 runs.jsonl
  jsondrip eval --json runs.jsonl | jq .success
`,
}

const evalStatusHelp = `
Exit status:
  0  every file was read, and any --min-success was met
  1  it was not met, or the run was interrupted
  2  bad usage, a bad schema, or a file or line that could not be read
`

func help(command string) string {
	if command == "" {
		return overview + statusHelp
	}
	text := commandHelp[command] + "\nFlags:\n" + (&config{command: command}).flagSet().FlagUsagesWrapped(80)
	if command == evalCommand {
		return text + evalStatusHelp
	}
	return text + statusHelp
}
