package coordinator

import (
	"bufio"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/rackfold/rackfold/internal/control/events"
	"github.com/rackfold/rackfold/internal/settings"
	"github.com/rackfold/rackfold/internal/storage"
	"github.com/rackfold/rackfold/internal/task"
	"github.com/rackfold/rackfold/internal/wire"
)

// badRecordsFile is hidden, so that a job that reads the output passes over it.
const badRecordsFile = "_BAD_RECORDS.jsonl"

// limitBadRecords turns a success into a failure if it takes the job past its limit, which no one task sees.
func (j *runningJob) limitBadRecords(report *wire.Report) {
	if limit := settings.MaxBadRecords.Get(j.Settings); report.Result != nil && j.bad+report.Result.Bad.Count > limit {
		report.Result, report.Failure = nil, &wire.Failure{Message: task.OverLimit(report.Result.Bad.Last, limit), Fatal: true}
	}
}

// keepBadRecords gathers all that a result lacks, those of earlier jobs too. They go in the output or,
// for records that the client reads, in the history. It returns what it staged.
func (c *coordinator) keepBadRecords(j *runningJob) (staged []string, err error) {
	var byJob [][]string
	for _, source := range c.lineage(j) {
		var files []string
		for _, result := range source.inOrder() {
			if result.Bad.Count > 0 {
				files = append(files, result.Bad.File)
			}
		}
		if len(files) > 0 {
			byJob = append(byJob, files)
		}
	}
	if len(byJob) == 0 || j.output == nil && j.Keep == 0 {
		return nil, nil
	}
	kept := &events.Kept{}
	write := func(w io.Writer) (err error) {
		kept.Records, err = mergeLines(w, c.Store, byJob)
		return err
	}
	if j.output != nil {
		staged, kept.File = []string{""}, storage.Join(j.Output, badRecordsFile)
		staged[0], err = j.output.Add(badRecordsFile, write)
	} else {
		kept.File, err = c.History.SaveFile(j.id, "bad-records.jsonl", write)
	}
	c.History.Log.Record(events.Event{Type: events.BadRecordsKept, Job: j.id, Kept: kept})
	return staged, err
}

// mergeLines copies the files' lines, less those that an earlier job has too: it read the same input.
func mergeLines(dst io.Writer, store storage.Store, byJob [][]string) (lines int, err error) {
	out, firstJob := bufio.NewWriter(dst), map[xxh3.Uint128]int{}
	for job, files := range byJob {
		for _, path := range files {
			err := eachLine(store, path, func(line []byte) {
				hash := xxh3.Hash128(line)
				if first, seen := firstJob[hash]; seen && first < job {
					return
				}
				if job < len(byJob)-1 {
					firstJob[hash] = job
				}
				lines++
				_, _ = out.Write(line) // Flush reports it
			})
			if err != nil {
				return 0, err
			}
		}
	}
	return lines, out.Flush()
}

func eachLine(store storage.Store, path string, visit func([]byte)) error {
	return storage.Read(store, path, func(file io.Reader) error {
		for in := bufio.NewReader(file); ; {
			line, err := in.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			visit(line)
		}
	})
}
