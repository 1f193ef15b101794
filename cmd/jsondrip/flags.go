package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/eval"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/output"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// The commands.
const (
	streamCommand = "stream"
	parseCommand  = "parse"
	evalCommand   = "eval"
	serveCommand  = "serve"
)

// A config is a command line.
type config struct {
	command       string
	files         []string
	help, version bool

	output    string
	selection []output.Selector
	choice    int

	format                             sse.Format
	finish                             string
	strict, duplicateKeys, inReasoning bool
	failFast, latex, textCalls         bool
	prefix                             string
	chunk                              int
	delay, idleTimeout                 time.Duration

	schema, registry, migrateTo string
	tools                       string
	refs                        []string
	defaults, coerce            bool

	limits limits

	bulk                  bool // parse prints one line for each of many outputs
	input, field, idField string

	json, list   bool
	by, expected string
	gate         eval.Gate

	serve serveConfig
}

// parseArgs returns a config even with an error, to tell which command it was.
func parseArgs(args []string) (*config, error) {
	c := &config{}
	if len(args) > 0 && args[0] == "help" {
		c.help, args = true, args[1:]
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		if _, ok := commandHelp[args[0]]; !ok {
			return c, fmt.Errorf("unknown command %q: want stream, parse, eval or serve", args[0])
		}
		c.command, args = args[0], args[1:]
	}
	flags := flagSetOf(c.flagGroups()...)
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	c.files = flags.Args()
	if c.help || c.version {
		return c, nil
	}
	if c.command == serveCommand {
		return c, c.checkServe()
	}
	if len(c.files) == 0 && c.command != evalCommand {
		c.files = []string{input.Stdin}
	}
	c.bulk = c.command == parseCommand &&
		(len(c.files) > 1 || input.IsFolder(c.files[0]) || flags.Changed("input") || flags.Changed("field"))
	return c, c.check(flags)
}

// A flagGroup is some flags that help lists under one title.
type flagGroup struct {
	title string
	add   []func(*pflag.FlagSet)
}

// flagGroups returns the flags that the command takes, the common ones first.
func (c *config) flagGroups() []flagGroup {
	group := func(title string, add ...func(*pflag.FlagSet)) flagGroup { return flagGroup{title, add} }
	limits := group("Limits", c.limitFlags)
	switch c.command {
	case streamCommand:
		return []flagGroup{
			group("Common flags", c.printingFlags, c.schemaFlag, c.helpFlags), group("Schemas", c.schemaFlags, c.migrateFlag),
			group("Reading", c.formatFlag, c.responseFlags, c.readingFlags, c.pacingFlags), limits,
		}
	case parseCommand:
		return []flagGroup{
			group("Common flags", c.printingFlags, c.schemaFlag, c.finishFlag, c.helpFlags), group("Many outputs", c.bulkFlags),
			group("Schemas", c.schemaFlags, c.migrateFlag), group("Reading", c.readingFlags, c.pacingFlags), limits,
		}
	case evalCommand:
		return []flagGroup{
			group("Common flags", c.schemaFlag, c.evalFlags, c.helpFlags), group("Inputs", c.bulkFlags),
			group("Schemas", c.schemaFlags), group("Reading", c.readingFlags), limits,
		}
	case serveCommand:
		return []flagGroup{
			group("Common flags", c.serveFlags, c.helpFlags), group("Attempts", c.attemptFlags), group("Records", c.recordFlags),
			group("Reading", c.compilingFlags, c.modelFlags), group("Limits", c.requestLimitFlags, c.limitFlags),
		}
	}
	return []flagGroup{group("Flags", c.helpFlags)}
}

// flagSetOf returns the flags of some groups, in their order.
func flagSetOf(groups ...flagGroup) *pflag.FlagSet {
	f := pflag.NewFlagSet("jsondrip", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	for _, group := range groups {
		for _, add := range group.add {
			add(f)
		}
	}
	return f
}

func (c *config) helpFlags(f *pflag.FlagSet) {
	f.BoolVarP(&c.help, "help", "h", c.help, "show this help")
	f.BoolVar(&c.version, "version", false, "show the version")
}

// outputsOf returns the values that a command takes for --output.
func outputsOf(command string) []output.Kind {
	return slices.DeleteFunc(slices.Clone(output.Kinds), func(kind output.Kind) bool {
		return kind.Name == output.Message && command != streamCommand
	})
}

func (c *config) printingFlags(f *pflag.FlagSet) {
	var outputs []string
	for _, kind := range outputsOf(c.command) {
		outputs = append(outputs, kind.Name)
	}
	c.output = output.Docs
	f.VarP(oneOf{&c.output, outputs}, "output", "o", "`WHAT` to print: "+list(outputs))
	f.FuncP("select", "s", "print the values at `POINTER` as each closes, in place of documents; * matches any key or index; repeatable",
		func(text string) error {
			pattern, err := partial.ParsePattern(text)
			c.selection = append(c.selection, output.Selector{Pattern: pattern, Text: text})
			return err
		})
}

func (c *config) finishFlag(f *pflag.FlagSet) {
	c.finish = "stop"
	f.Var(oneOf{&c.finish, []string{"stop", "length"}}, "finish", "`HOW` the text ended: stop, or length for a token limit")
}

func (c *config) responseFlags(f *pflag.FlagSet) {
	f.IntVar(&c.choice, "choice", 0, "print choice `N` of a response that has several (default 0)")
	c.idleTimeoutFlag(f)
}

func (c *config) idleTimeoutFlag(f *pflag.FlagSet) {
	f.DurationVar(&c.idleTimeout, "idle-timeout", stream.DefaultIdleTimeout, "wait at most `D` for each delta; 0 waits for ever")
}

func (c *config) pacingFlags(f *pflag.FlagSet) {
	f.BoolVar(&c.failFast, "fail-fast", false, "stop at the first malformed or invalid document")
	f.IntVar(&c.chunk, "chunk", 0, "read at most `N` bytes at a time")
	f.DurationVar(&c.delay, "delay", 0, "pause for `D`, such as 20ms, between deltas")
}

func (c *config) migrateFlag(f *pflag.FlagSet) {
	f.StringVar(&c.migrateTo, "migrate", "", "print each document as this later `VERSION` of its schema in --registry, or as the latest")
}

func (c *config) bulkFlags(f *pflag.FlagSet) {
	c.input = "auto"
	f.Var(oneOf{&c.input, []string{"auto", "text", "response", "lines"}}, "input", "the `KIND` of every file: auto, text, response or lines")
	f.Func("field", "read records, and take each one's output from this `MEMBER`: a key or a pointer", setMember(&c.field))
	f.Func("id-field", "take each record's id from this `MEMBER` (default: custom_id or id)", setMember(&c.idField))
	c.formatFlag(f)
}

func (c *config) evalFlags(f *pflag.FlagSet) {
	f.BoolVar(&c.json, "json", false, "print the report as JSON")
	f.BoolVar(&c.list, "list", false, "print one JSON object for each output, in place of the tables")
	f.Func("by", "also report on each value of this `MEMBER` of the records, such as model", setMember(&c.by))
	f.StringVar(&c.expected, "expected", "", "take expected values by id from the records in `FILE`")
	f.Func("min-success", "exit 1 if less than this `SHARE`, from 0 to 1, is complete", func(text string) (err error) {
		c.gate.Success, err = parseShare(text)
		return err
	})
	f.Func("min-accuracy", "exit 1 if less than this `[FIELD=]SHARE` of all values, or of one field's, is right; repeatable",
		func(text string) (err error) {
			var least eval.MinAccuracy
			if i := strings.LastIndexByte(text, '='); i >= 0 {
				least.Field, text = pointerTo(text[:i]), text[i+1:]
			}
			least.Share, err = parseShare(text)
			c.gate.Accuracy = append(c.gate.Accuracy, least)
			return err
		})
}

func (c *config) formatFlag(f *pflag.FlagSet) {
	f.Func("format", "the wire format's `NAME`, such as openai-chat or anthropic (default: the first payload tells)",
		func(name string) (err error) {
			c.format, err = sse.FormatNamed(name)
			return err
		})
}

func (c *config) schemaFlag(f *pflag.FlagSet) {
	f.StringVar(&c.schema, "schema", "", "check each document against the JSON Schema in `FILE`, or with --registry, against NAME or NAME/VERSION")
	f.StringVar(&c.tools, "tools", "", "check each call against its tool in `FILE`, the tools array of a Chat Completions request")
}

func (c *config) schemaFlags(f *pflag.FlagSet) {
	f.StringVar(&c.registry, "registry", "", "find --schema in this `FOLDER` of NAME/VERSION.json files")
	c.compilingFlags(f)
}

func (c *config) compilingFlags(f *pflag.FlagSet) {
	f.StringArrayVar(&c.refs, "ref", nil, "supply the `[URL=]FILE` that a $ref names; URL is the file's own name by default; repeatable")
	f.BoolVar(&c.defaults, "defaults", false, "fill in the schema's defaults")
	f.BoolVar(&c.coerce, "coerce", false, `convert values to the schema's types where nothing is lost, such as "25" to 25`)
}

func (c *config) readingFlags(f *pflag.FlagSet) {
	c.modelFlags(f)
	f.BoolVar(&c.duplicateKeys, "allow-duplicate-keys", false, "let the last of a repeated key win")
	f.StringVar(&c.prefix, "prefix", "", "the `TEXT` that you wrote for the model to go on from, as a prefill")
}

// modelFlags say how a model writes, whatever it was asked.
func (c *config) modelFlags(f *pflag.FlagSet) {
	f.BoolVar(&c.strict, "strict", false, "accept only RFC 8259 values: no prose and no repairs")
	f.BoolVar(&c.inReasoning, "in-reasoning", false, "the text starts inside <think>")
	f.BoolVar(&c.latex, "latex", false, `keep the backslash of LaTeX commands such as \frac, even in valid JSON`)
	f.BoolVar(&c.textCalls, "text-calls", false, "read the calls of declared tools that the model writes in its text")
}

func (c *config) limitFlags(f *pflag.FlagSet) {
	c.limits = newLimits()
	c.limits.addFlags(f)
}
