package hdfs

import (
	"bufio"
	"bytes"
	"net"
	"testing"
)

func FuzzAnswersOfDataNodes(f *testing.F) {
	f.Add([]byte("\x06\x08\x02\x10\x00\x10\x01"))
	f.Add([]byte("\xff\xff\xff\xff\x7f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		conn, _ := net.Pipe()
		p := &pipeline{addresses: []string{"first", "second"}, conn: conn, stop: func() {}}
		p.answered.L = &p.mu
		if p.listen(bufio.NewReader(bytes.NewReader(data))); p.err == nil {
			t.Error("the end of the answers went unnoticed")
		}
	})
}
