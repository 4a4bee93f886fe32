package streaming

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"time"
)

// Log4j dresses a console's messages as those of Hadoop's client, which programs such as mrjob parse.
// A line that starts with a blank belongs to the message before it.
type Log4j struct{ Out io.Writer }

var runningJob = regexp.MustCompile(`^(Running job: \S+) .*`)

// Write takes whole lines.
func (l Log4j) Write(text []byte) (int, error) {
	var dressed []byte
	for line := range bytes.Lines(text) {
		if line[0] != ' ' && line[0] != '\t' {
			level, gap := "INFO", ""
			if rest, warns := bytes.CutPrefix(line, []byte("warning: ")); warns {
				level, line = "WARN", rest
			} else if bytes.HasPrefix(line, []byte("map ")) {
				gap = " "
			}
			dressed = fmt.Appendf(dressed, "%s %s mapreduce.Job: %s", time.Now().Format("2006-01-02 15:04:05,000"), level, gap)
		}
		dressed = append(dressed, runningJob.ReplaceAll(line, []byte("$1"))...)
	}
	_, err := l.Out.Write(dressed)
	return len(text), err
}
