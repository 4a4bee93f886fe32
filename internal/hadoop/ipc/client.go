// Package ipc calls Hadoop's daemons, in version 9 of their protocol.
package ipc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// Options say whom a Client calls, and as who.
type Options struct {
	// Name is the daemon's, for errors.
	Name, Protocol string
	// Addresses are tried in turn, until one is active.
	Addresses []string
	User      string // unless there is a token
	// Patience is how long a daemon that has once answered may be gone, as during a failover.
	Patience time.Duration
}

// Client is safe for concurrent use. Each call in flight has a connection of its own.
type Client struct {
	Options
	id []byte

	mu       sync.Mutex
	token    *Token
	idle     []*conn
	calls    int32
	active   int
	answered bool
}

// New makes no connection yet.
func New(options Options) *Client { return &Client{Options: options, id: []byte(rand.Text()[:16])} }

// SetToken sets the login for later connections.
func (c *Client) SetToken(token Token) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token = &token
}

// Exception is a daemon's refusal.
type Exception struct{ Class, Message string }

func (e *Exception) Error() string {
	message, _, _ := strings.Cut(e.Message, "\n\tat ") // the rest is Java's stack
	return strings.TrimSpace(message)
}

// Is reports whether err is an exception of a class, which is named without its package.
func Is(err error, class string) bool {
	e, ok := errors.AsType[*Exception](err)
	return ok && e.Class[strings.LastIndexAny(e.Class, ".$")+1:] == class
}

// ErrKerberos refuses a secure cluster.
var ErrKerberos = errors.New("the cluster demands Kerberos, which Rackfold does not support yet")

// Call fills response. It repeats a call under the same id, so that a NameNode applies it once.
func (c *Client) Call(ctx context.Context, method string, request, response any) error {
	c.mu.Lock()
	header := requestHeader{Kind: protobufKind, Call: c.calls, Client: c.id}
	c.calls = (c.calls + 1) & (1<<31 - 1)
	c.mu.Unlock()
	for start, pause := time.Now(), 50*time.Millisecond; ; header.Retries++ {
		address, err := c.try(ctx, header, method, request, response)
		_, refused := errors.AsType[*Exception](err)
		if err == nil || errors.Is(err, ErrKerberos) || refused && !Is(err, "StandbyException") && !Is(err, "RetriableException") {
			return err
		}
		answered := c.passOver(address)
		if (int(header.Retries)+1)%len(c.Addresses) != 0 {
			continue
		}
		if !answered && !refused || time.Since(start) >= c.Patience {
			return fmt.Errorf("the %s at %s does not answer: %w", c.Name, strings.Join(c.Addresses, " or "), err)
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, 5*time.Second)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *Client) try(ctx context.Context, header requestHeader, method string, request, response any) (address string, err error) {
	c.mu.Lock()
	var connection *conn
	address, token := c.Addresses[c.active], c.token
	if last := len(c.idle) - 1; last >= 0 {
		connection, c.idle = c.idle[last], c.idle[:last]
	}
	c.mu.Unlock()
	if connection == nil {
		if connection, err = dial(ctx, address, c.Options, c.id, token); err != nil {
			return address, err
		}
	}
	defer context.AfterFunc(ctx, connection.close)()
	if err = connection.call(header, methodHeader{method, c.Protocol, 1}, request, response); connection.broken {
		connection.close()
		return address, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle, c.answered = append(c.idle, connection), true
	return address, err
}

// passOver moves on from an address that has failed, and reports whether any has ever answered.
func (c *Client) passOver(address string) bool {
	c.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Addresses[c.active] == address {
		c.active = (c.active + 1) % len(c.Addresses)
	}
	return c.answered
}

// Close drops the idle connections. A later call makes a new one.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, connection := range c.idle {
		connection.close()
	}
	c.idle = nil
}
