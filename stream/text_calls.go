package stream

// TextCalls reads the tool calls that a model writes in its text, in the syntax of any known
// family of models. Each becomes a tool call like any other. Declare the tools with [Tool].
func TextCalls() Option { return setting(func(c *config) { c.textCalls = true }) }
