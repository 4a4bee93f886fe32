package shuffle

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/record/run"
)

// Handler serves the map outputs under Roots to holders of Secret.
type Handler struct {
	Roots  []string
	Secret []byte
}

// Serve runs handler on a free port of host, until stop is called.
func Serve(host string, handler http.Handler) (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // fetchers notice if it fails
	return listener.Addr().String(), func() { _ = server.Close() }, nil
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	port := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).Port
	urlHash := r.Header.Get(urlHashHeader)
	if !signedBy(h.Secret, strconv.Itoa(port)+r.RequestURI, urlHash) {
		http.Error(w, "the request is not signed with the job's secret", http.StatusUnauthorized)
		return
	}
	query := r.URL.Query()
	partition, err := strconv.Atoi(query.Get("reduce"))
	if err != nil || r.Method != http.MethodGet || r.URL.Path != requestPath {
		http.Error(w, "expected GET "+requestPath+"?job=...&reduce=...&map=...", http.StatusBadRequest)
		return
	}
	maps := strings.Split(query.Get("map"), ",")
	segments, headers := make([]run.Segment, len(maps)), make([][]byte, len(maps))
	var length int64
	for i, id := range maps {
		if segments[i], err = h.find(id, partition); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		headers[i] = segmentHeader{id, segments[i].Stored, segments[i].Raw, int64(partition)}.encode()
		length += int64(len(headers[i])) + segments[i].Stored
	}
	setVersion(w.Header())
	w.Header().Set(replyHashHeader, sign(h.Secret, urlHash))
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(length, 10))
	for i, segment := range segments {
		// After a failure the answer is short of its length, which the fetcher sees.
		if _, err := w.Write(headers[i]); err != nil || send(w, segment) != nil {
			return
		}
	}
}

func (h Handler) find(id string, partition int) (segment run.Segment, err error) {
	var attempt ids.Attempt // only a real id becomes a path
	if err := attempt.UnmarshalText([]byte(id)); err != nil {
		return run.Segment{}, err
	}
	for _, root := range h.Roots {
		if segment, err = locate(root, attempt, partition); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return segment, err
}

func send(w io.Writer, segment run.Segment) error {
	file, err := os.Open(segment.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if _, err = file.Seek(segment.Offset, io.SeekStart); err == nil {
		_, err = io.CopyN(w, file, segment.Stored)
	}
	return err
}

// segmentHeader comes before each segment of an answer.
type segmentHeader struct {
	mapID                  string
	stored, raw, partition int64
}

func (h segmentHeader) encode() []byte {
	data := append(writable.AppendVLong(nil, int64(len(h.mapID))), h.mapID...)
	for _, field := range [...]int64{h.stored, h.raw, h.partition} {
		data = writable.AppendVLong(data, field)
	}
	return data
}
