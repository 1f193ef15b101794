// Package retry tests continuation, and package schema's request fragments, against
// real llama.cpp and Ollama servers. See package servers for installing them.
package retry
