// Package agent sends the declarations, turns and results of package tool to real llama.cpp and
// Ollama servers. See package servers for installing them.
package agent
