package shuffle

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/rackfold/rackfold/internal/counters"
	"github.com/rackfold/rackfold/internal/hadoop/writable"
	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/impatient"
	"github.com/rackfold/rackfold/internal/pulse"
	"github.com/rackfold/rackfold/internal/record/run"
)

const (
	// A map's output is given up for lost after maxTries, with a wait that doubles from firstRetryWait.
	maxTries       = 6
	firstRetryWait = 20 * time.Millisecond
	maxMapIDLength = 1000
)

// fetchError is a failure that may be the network's or the server's, and is worth another try.
type fetchError struct {
	cause counters.Key
	err   error
}

func (e *fetchError) Error() string { return e.err.Error() }

func failed(cause counters.Key, format string, args ...any) error {
	return &fetchError{cause, fmt.Errorf(format, args...)}
}

func newTransport(options Options) *http.Transport {
	return &http.Transport{
		MaxIdleConnsPerHost: options.Fetchers,
		MaxIdleConns:        2 * options.Fetchers,
		DisableCompression:  true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return impatient.Dial(ctx, network, address, options.ConnectTimeout/maxTries, options.ReadTimeout)
		},
	}
}

// fetch gets outputs that are all on one server.
func (s *Shuffle) fetch(ctx context.Context, outputs []MapOutput) error {
	width, tries := len(outputs), 0
	for len(outputs) > 0 {
		got, err := s.request(ctx, outputs[:width])
		if outputs = outputs[got:]; got > 0 {
			tries = 0
		}
		if err == nil {
			continue
		}
		failure, retryable := errors.AsType[*fetchError](err)
		if !retryable || ctx.Err() != nil {
			return err
		}
		s.count(failure.cause)
		s.count(counters.FailedShuffles)
		pulse.Beat()
		width = 1 // one bad map fails a whole request, so ask singly to blame the right one
		if tries++; tries == maxTries {
			lost := outputs[:1]
			if failure.cause == counters.Connection { // the server itself is gone
				lost = outputs
			}
			for _, output := range lost {
				if err := s.giveUp(ctx, output, &LostError{output.Attempt, fmt.Errorf("fetch from %s: %w", output.Address, failure.err)}); err != nil {
					return err
				}
			}
			outputs, tries = outputs[len(lost):], 0
			continue
		}
		select {
		case <-time.After(firstRetryWait << (tries - 1)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// request returns how many of outputs, from the first, it has stored.
func (s *Shuffle) request(ctx context.Context, outputs []MapOutput) (got int, err error) {
	maps := make([]string, len(outputs))
	for i, output := range outputs {
		maps[i] = output.Attempt.String()
	}
	uri := fmt.Sprintf("%s?job=%s&reduce=%d&map=%s&keepAlive=true", requestPath, cmp.Or(s.options.Job, outputs[0].Attempt.Task.Job.String()), s.options.Partition, strings.Join(maps, ","))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+outputs[0].Address+uri, nil)
	if err != nil {
		return 0, err
	}
	urlHash := sign(s.options.Secret, request.URL.Port()+uri)
	request.Header.Set(urlHashHeader, urlHash)
	setVersion(request.Header)
	answer, err := s.transport.RoundTrip(request)
	if err != nil {
		return 0, &fetchError{counters.Connection, err}
	}
	defer func() { _ = answer.Body.Close() }()
	if answer.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(answer.Body, 500))
		return 0, failed(counters.IOError, "%s: %q", answer.Status, strings.TrimSpace(string(reason)))
	}
	if !signedBy(s.options.Secret, urlHash, answer.Header.Get(replyHashHeader)) {
		return 0, failed(counters.IOError, "the answer is not signed with the job's secret")
	}
	body := bufio.NewReader(answer.Body)
	for i, output := range outputs {
		extent, err := s.readHeader(body, output)
		if err == nil {
			err = s.receive(ctx, body, output, extent)
		}
		if err != nil {
			return i, err
		}
	}
	return len(outputs), nil
}

func (s *Shuffle) readHeader(body *bufio.Reader, want MapOutput) (run.Extent, error) {
	length, err := writable.ReadVLong(body)
	if length < 0 || length > maxMapIDLength {
		return run.Extent{}, failed(counters.BadID, "a map id of %d bytes", length)
	}
	id := make([]byte, length)
	if err == nil {
		_, err = io.ReadFull(body, id)
	}
	var header segmentHeader
	for _, field := range []*int64{&header.stored, &header.raw, &header.partition} {
		if err == nil {
			*field, err = writable.ReadVLong(body)
		}
	}
	var attempt ids.Attempt
	switch {
	case err != nil:
		err = &fetchError{counters.IOError, err}
	case attempt.UnmarshalText(id) != nil:
		err = failed(counters.BadID, "%q is no map id", id)
	case attempt != want.Attempt:
		err = failed(counters.WrongMap, "got the output of %s", attempt)
	case header.partition != int64(s.options.Partition):
		err = failed(counters.WrongReduce, "got partition %d, not %d", header.partition, s.options.Partition)
	case header.stored < 0 || header.stored > want.Size || header.raw < header.stored || header.stored == 0 && header.raw > 0:
		err = failed(counters.WrongLength, "a segment of %d bytes (%d raw) from a file of %d", header.stored, header.raw, want.Size)
	}
	return run.Extent{Raw: header.raw, Stored: header.stored}, err
}

// receive stores one segment in memory or on disk, and checks it while it can still be fetched again.
func (s *Shuffle) receive(ctx context.Context, body io.Reader, output MapOutput, extent run.Extent) error {
	p := &piece{lo: output.Order, hi: output.Order + 1, segment: run.Segment{Extent: extent, LargestBlock: output.LargestBlock}}
	var err error
	if s.reserve(ctx, extent.Stored) {
		p.place, p.segment.Data = inMemory, make([]byte, extent.Stored)
		_, err = io.ReadFull(networkReader{body}, p.segment.Data)
	} else {
		p.place, p.segment.Path = onDisk, s.nextPath()
		err = download(p.segment, networkReader{body})
	}
	if err == nil {
		if p.segment.LargestBlock, err = p.segment.Verify(); errors.Is(err, run.ErrCorrupt) {
			err = &fetchError{counters.IOError, err}
		}
	}
	if err != nil {
		s.discard(p)
		return err
	}
	s.add(p)
	return nil
}

// networkReader tells failures to read the answer from failures to store it.
type networkReader struct{ body io.Reader }

func (r networkReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	pulse.Beat()
	if err != nil && n < len(p) {
		return n, &fetchError{counters.IOError, fmt.Errorf("the answer broke off: %w", err)}
	}
	return n, nil
}

func download(segment run.Segment, body io.Reader) error {
	file, err := os.OpenFile(segment.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// Hiding the file's ReadFrom makes the copy use our larger buffer.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(body, segment.Stored), make([]byte, min(segment.Stored, 256<<10)))
	return errors.Join(err, file.Close())
}
