package client

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Interruptible returns a command's context, which Ctrl-C cancels.
func Interruptible() (context.Context, context.CancelFunc) {
	// A reader of our stderr that goes away, such as head, must not end the job.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends us at once
	return ctx, stop
}
