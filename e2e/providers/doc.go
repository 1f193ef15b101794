// Package providers tests package sse against real llama.cpp and Ollama servers,
// directly and through the official SDKs. See package servers for installing them.
package providers
