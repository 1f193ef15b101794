package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/output"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/tools"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/registry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
)

// An invocation is a command line, with the library's options that it stands for.
type invocation struct {
	*config
	stdin io.Reader
	con   *console.Console

	stream  []stream.Option
	wire    []sse.Option
	migrate func(partial.Value) (partial.Value, error) // nil without --migrate
}

// newInvocation turns the flags into options, reading the files that they name.
func newInvocation(ctx context.Context, c *config, stdin io.Reader, con *console.Console) (*invocation, error) {
	in := &invocation{config: c, stdin: stdin, con: con}
	in.stream, in.wire = c.limits.options()
	in.wire = append(in.wire, sse.As(c.format), bedrock.Frames())
	in.stream = append(in.stream, stream.IdleTimeout(c.idleTimeout)) // The commands that read files have none: a log may rest for hours.
	add := func(wanted bool, opt stream.Option) {
		if wanted {
			in.stream = append(in.stream, opt)
		}
	}
	add(c.strict, partial.Strict())
	add(c.duplicateKeys, partial.AllowDuplicateKeys())
	add(c.inReasoning, partial.InReasoning())
	add(c.prefix != "", partial.Prefix(c.prefix))
	add(c.latex, partial.LaTeX())
	add(c.textCalls, stream.TextCalls())
	add(c.failFast, stream.FailFast())
	add(c.output == output.Message, stream.KeepMessages())
	add(c.output == output.Message, stream.AllowWords())
	if c.command == serveCommand {
		return in, nil // Each request brings its own schemas.
	}
	return in, in.addSchemas(ctx)
}

// addSchemas adds the options for --schema and --tools.
func (in *invocation) addSchemas(ctx context.Context) error {
	opts, err := in.schemaOptions(ctx)
	if err != nil {
		return err
	}
	if in.schema != "" || in.registry != "" {
		s, err := in.loadSchema(ctx, opts)
		if err != nil {
			return err
		}
		in.stream = append(in.stream, partial.Validate(s))
	}
	if in.tools == "" {
		return nil
	}
	data, err := in.readSchemaFile(ctx, in.tools)
	if err != nil {
		return err
	}
	declared, err := tools.Options(data, opts...)
	if err != nil {
		return fmt.Errorf("%s: %w", in.tools, err)
	}
	in.stream = append(in.stream, declared...)
	return nil
}

// withFile gives use the text of a file that a flag names.
func (in *invocation) withFile(ctx context.Context, name string, use func(io.Reader) error) error {
	file, err := input.Open(ctx, name, in.stdin, nil)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// loadSchema reads the schema that --schema names, from a file or from --registry.
func (in *invocation) loadSchema(ctx context.Context, opts []schema.Option) (*schema.Schema, error) {
	if in.registry != "" {
		return in.findInRegistry(opts)
	}
	data, err := in.readSchemaFile(ctx, in.schema)
	if err != nil {
		return nil, err
	}
	s, err := schema.Compile(data, opts...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.schema, err)
	}
	return s, nil
}

func (in *invocation) schemaOptions(ctx context.Context) ([]schema.Option, error) {
	var opts []schema.Option
	if in.defaults {
		opts = append(opts, schema.Defaults())
	}
	if in.coerce {
		opts = append(opts, schema.Coerce())
	}
	for _, ref := range in.refs {
		url, name := filepath.Base(ref), ref
		if i := strings.LastIndexByte(ref, '='); i >= 0 {
			url, name = ref[:i], ref[i+1:]
		}
		data, err := in.readSchemaFile(ctx, name)
		if err != nil {
			return nil, err
		}
		opts = append(opts, schema.Resource(url, data))
	}
	return opts, nil
}

func (in *invocation) readSchemaFile(ctx context.Context, name string) (data []byte, err error) {
	err = in.withFile(ctx, name, func(text io.Reader) error {
		data, err = io.ReadAll(io.LimitReader(text, lexer.DefaultMaxSize+1)) // Compile refuses more.
		return err
	})
	return data, err
}

func (in *invocation) loadRegistry(opts []schema.Option) (*registry.Registry, error) {
	if !input.IsFolder(in.registry) {
		return nil, fmt.Errorf("--registry needs a folder, and %s is not one", in.registry)
	}
	schemas, err := registry.Load(os.DirFS(in.registry), registry.SchemaOptions(opts...))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.registry, err)
	}
	return schemas, nil
}

// findInRegistry also sets up --migrate.
func (in *invocation) findInRegistry(opts []schema.Option) (*schema.Schema, error) {
	schemas, err := in.loadRegistry(opts)
	if err != nil {
		return nil, err
	}
	if in.schema == "" {
		return nil, fmt.Errorf("--registry needs --schema, with one of %v", schemas.List())
	}
	from, err := schemas.Find(in.schema)
	if err != nil || in.migrateTo == "" {
		return from.Schema, err
	}

	to := in.migrateTo
	if !strings.Contains(to, "/") {
		to = from.Name + "/" + to
	}
	in.migrate = func(doc partial.Value) (partial.Value, error) { return schemas.Migrate(doc, from.String(), to) }
	// A missing version or step is known before any document, and is the user's to mend.
	if _, err := in.migrate(partial.Value{}); errors.Is(err, registry.ErrNotFound) || errors.Is(err, registry.ErrNoMigration) {
		return nil, err
	}
	return from.Schema, nil
}
