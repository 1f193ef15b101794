// Package serve tests jsondrip serve as a process of its own, between OpenAI's unmodified SDKs
// for Node.js and Go on one side, and the fake provider or real llama.cpp on the other.
//
// Put node on PATH, run "npm ci" in this folder, and run ../servers/install. A test that lacks
// one of them is skipped, unless CI is true: then it fails.
package serve
