// Package browser tests relay against the real things: headless Chromium, the npm
// clients of AG-UI and useObject, and redis-server.
//
// Put chromium, node and redis-server on PATH, and run "npm ci" in this folder. A
// test that lacks one of them is skipped, unless CI is true: then it fails.
package browser
