// Package fuzz has no API. Its tests are the module's fuzz targets, and the checks
// that its limits hold and that its costs are linear.
//
// The seeds of every target run with go test. To search for new inputs:
//
//	go test ./fuzz -run=NONE -fuzz='^FuzzSplits$' -fuzztime=1m -fuzzminimizetime=100x
package fuzz
