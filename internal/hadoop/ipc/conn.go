package ipc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/pb"
)

const (
	dialTimeout, callTimeout = 20 * time.Second, 2 * time.Minute
	// maxFrame is the daemons' own limit.
	maxFrame     = 128 << 20
	protobufKind = 2
	// These stand in for a call's id.
	contextCall, saslCall = -3, -33
	// These end the greeting.
	plainLogin, saslLogin = 0x00, 0xdf
	succeeded, fatal      = 0, 2
)

type (
	requestHeader struct {
		Kind      int    `pb:"1"`
		Operation int    `pb:"2"`
		Call      int32  `pb:"3,zigzag"`
		Client    []byte `pb:"4"`
		Retries   int32  `pb:"5,zigzag"`
	}
	methodHeader struct {
		Method   string `pb:"1"`
		Protocol string `pb:"2"`
		Version  int    `pb:"3"`
	}
	responseHeader struct {
		Call    int32  `pb:"1"`
		Status  int    `pb:"2"`
		Class   string `pb:"4"`
		Message string `pb:"5"`
	}
	connectionContext struct {
		User struct {
			Name string `pb:"1,omitzero"`
		} `pb:"2"`
		Protocol string `pb:"3"`
	}
)

// conn carries one call at a time.
type conn struct {
	socket net.Conn
	broken bool
}

func dial(ctx context.Context, address string, options Options, client []byte, token *Token) (*conn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c, greeting, hello := &conn{socket: socket}, []byte{'h', 'r', 'p', 'c', 9, 0, plainLogin}, connectionContext{Protocol: options.Protocol}
	if token != nil {
		greeting[len(greeting)-1] = saslLogin
	} else {
		hello.User.Name = options.User
	}
	if _, err = socket.Write(greeting); err == nil && token != nil {
		err = c.logIn(*token)
	}
	if err == nil {
		err = c.send(requestHeader{Kind: protobufKind, Call: contextCall, Client: client, Retries: -1}, hello)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() { _ = c.socket.Close() } // nothing is buffered

func (c *conn) send(messages ...any) error {
	frame := make([]byte, 4, 256)
	for _, message := range messages {
		frame = pb.AppendDelimited(frame, message)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	_ = c.socket.SetDeadline(time.Now().Add(callTimeout)) // the write reports a closed socket
	_, err := c.socket.Write(frame)
	return err
}

func (c *conn) call(header requestHeader, method methodHeader, request, response any) error {
	c.broken = true
	// A daemon that refuses the connection closes it, and yet has said why.
	sendErr := c.send(header, method, request)
	err := c.receive(header.Call, response)
	if _, refused := errors.AsType[*Exception](err); sendErr != nil && !refused && !errors.Is(err, ErrKerberos) {
		return sendErr
	}
	return err
}

func (c *conn) receive(call int32, response any) error {
	frame, err := readFrame(c.socket)
	var header responseHeader
	if err == nil {
		frame, err = pb.CutDelimited(frame, &header)
	}
	switch {
	case err != nil:
		return err
	case header.Status == fatal && strings.Contains(header.Message, "KERBEROS"):
		return ErrKerberos
	case header.Status == fatal:
		return &Exception{header.Class, header.Message}
	case header.Call != call:
		return fmt.Errorf("it answers call %d, and not %d", header.Call, call)
	}
	if c.broken = false; header.Status != succeeded {
		return &Exception{header.Class, header.Message}
	}
	if response != nil {
		_, err = pb.CutDelimited(frame, response)
	}
	return err
}

// readFrame's memory grows with what arrives, and not with what a length claims.
func readFrame(r io.Reader) ([]byte, error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > maxFrame {
		return nil, fmt.Errorf("its answer starts with %q, so this is not the port for Hadoop's IPC", binary.BigEndian.AppendUint32(nil, length))
	}
	var frame bytes.Buffer
	_, err := io.CopyN(&frame, r, int64(length))
	return frame.Bytes(), err
}
