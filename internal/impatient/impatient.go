// Package impatient makes connections that fail when the other end falls silent. A long transfer may take any time.
package impatient

import (
	"context"
	"net"
	"time"
)

// Dial waits for connect, and each read or write of the result for silence.
func Dial(ctx context.Context, network, address string, connect, silence time.Duration) (net.Conn, error) {
	plain, err := (&net.Dialer{Timeout: connect}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return conn{plain, silence}, nil
}

type conn struct {
	net.Conn
	silence time.Duration
}

func (c conn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.silence)) // the read reports a closed connection
	return c.Conn.Read(p)
}

func (c conn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}
