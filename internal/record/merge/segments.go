package merge

import "github.com/rackfold/rackfold/internal/record/run"

// Stream is an open merge of segments.
type Stream struct {
	run.Source
	readers []*run.Reader
	size    int64
}

// Open merges segments, and then any further sources. It counts the reading in tally.
func Open(segments []run.Segment, tally *run.Tally, further ...run.Source) (*Stream, error) {
	stream := &Stream{}
	var sources []run.Source
	for _, segment := range segments {
		if segment.Stored == 0 {
			continue
		}
		reader, err := segment.Open()
		if err != nil {
			stream.Close()
			return nil, err
		}
		stream.readers, sources = append(stream.readers, reader), append(sources, reader)
		stream.size += segment.Stored
		if segment.Path != "" {
			tally.FilesRead++
			tally.BytesRead += segment.Stored
		}
	}
	stream.Source = Sources(append(sources, further...)...)
	return stream, nil
}

// Progress returns the share of the segments that has been read. It must not overlap a call to Next.
func (s *Stream) Progress() float64 {
	var consumed int64
	for _, reader := range s.readers {
		consumed += reader.Consumed()
	}
	return float64(consumed) / float64(max(s.size, 1))
}

// Close releases the segments' files.
func (s *Stream) Close() {
	for _, reader := range s.readers {
		reader.Close()
	}
}

// Into merges segments and further sources into w, through the combiner unless it is nil.
func Into(w *run.Writer, segments []run.Segment, combine run.Combiner, tally *run.Tally, further ...run.Source) error {
	stream, err := Open(segments, tally, further...)
	if err != nil {
		return err
	}
	defer stream.Close()
	return w.Copy(stream.Source, combine, tally)
}
