package main

import (
	"context"
	"errors"
	"io"
)

func evaluate(context.Context, *config, io.Reader, *console) (int, error) {
	return 0, errors.ErrUnsupported
}
