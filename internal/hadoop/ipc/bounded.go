package ipc

import (
	"bytes"
	"encoding/binary"
	"net"
)

// Bounded passes on only whole frames of a possible size. It is for a client that trusts a frame's length.
func Bounded(socket net.Conn) net.Conn { return &bounded{Conn: socket} }

type bounded struct {
	net.Conn
	unread bytes.Reader
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.unread.Len() == 0 {
		frame, err := readFrame(b.Conn)
		if err != nil {
			return 0, err
		}
		b.unread.Reset(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...))
	}
	return b.unread.Read(p)
}
