package ipc

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/pb"
)

// daemon gives every call one answer. The tests with a real cluster cover all but these failures.
func daemon(t *testing.T, answer responseHeader, heard chan<- requestHeader) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_, _ = io.CopyN(io.Discard, socket, 7)
			for frame, err := readFrame(socket); err == nil; frame, err = readFrame(socket) {
				var header requestHeader
				if _, _ = pb.CutDelimited(frame, &header); header.Call >= 0 {
					heard <- header
					answer.Call = header.Call
					_ = (&conn{socket: socket}).send(answer)
				}
			}
			_ = socket.Close()
		}
	}()
	return listener.Addr().String()
}

func call(t *testing.T, addresses ...string) error {
	client := New(Options{Name: "NameNode", Addresses: addresses, Patience: time.Minute})
	defer client.Close()
	return client.Call(t.Context(), "method", struct{}{}, nil)
}

func TestACallGoesOnToTheActiveDaemonUnderTheSameID(t *testing.T) {
	heard := make(chan requestHeader, 2)
	if err := call(t, daemon(t, responseHeader{Status: 1, Class: "org.apache.hadoop.ipc.StandbyException"}, heard), daemon(t, responseHeader{}, heard)); err != nil {
		t.Fatal(err)
	}
	if first, second := <-heard, <-heard; first.Call != second.Call || !bytes.Equal(first.Client, second.Client) || second.Retries != 1 {
		t.Errorf("%+v was repeated as %+v", first, second)
	}
}

func TestRefusalsAreNotRepeatedAndLoseTheirStack(t *testing.T) {
	heard := make(chan requestHeader, 2)
	err := call(t, daemon(t, responseHeader{Status: 1, Class: "java.io.FileNotFoundException", Message: "no file\n\tat a.B"}, heard))
	if !Is(err, "FileNotFoundException") || err.Error() != "no file" || len(heard) != 1 {
		t.Errorf("got %q after %d calls", err, len(heard))
	}
	err = call(t, daemon(t, responseHeader{Status: fatal, Message: "SIMPLE authentication is not enabled.  Available:[TOKEN, KERBEROS]"}, heard))
	if !errors.Is(err, ErrKerberos) {
		t.Errorf("got %v", err)
	}
}

func TestAWebServersPortIsToldApart(t *testing.T) {
	if _, err := readFrame(strings.NewReader("HTTP/1.1 400 Bad Request")); err == nil || !strings.Contains(err.Error(), `starts with "HTTP"`) {
		t.Errorf("got %v", err)
	}
}

func TestBoundedPassesOnOnlyPossibleFrames(t *testing.T) {
	const frames = "\x00\x00\x00\x02ab\x00\x00\x00\x00"
	near, far := net.Pipe()
	go func() { _, _ = io.WriteString(far, frames+"HTTP") }()
	if got, err := io.ReadAll(Bounded(near)); string(got) != frames || !strings.Contains(err.Error(), `starts with "HTTP"`) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzFramesAndCredentials(f *testing.F) {
	f.Add(EncodeSecrets(map[string][]byte{"name": []byte("secret")}))
	f.Add([]byte("\x00\x00\x00\x02ab"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if frame, err := readFrame(bytes.NewReader(data)); err == nil && !bytes.HasPrefix(data[4:], frame) {
			t.Errorf("read the frame %q", frame)
		}
		if c, err := ParseCredentials(data); err == nil {
			again, err := ParseCredentials(EncodeSecrets(c.Secrets))
			if err != nil || !bytes.Equal(EncodeSecrets(again.Secrets), EncodeSecrets(c.Secrets)) {
				t.Errorf("%q come back as %q, %v", c.Secrets, again.Secrets, err)
			}
		}
	})
}
