package web

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rackfold/rackfold/internal/ids"
	"github.com/rackfold/rackfold/internal/insight/model"
)

//go:embed assets
var assets embed.FS

// frame is not for html/template, which would keep every method of a user's program from being dropped by the linker.
const frame = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; style-src %s; script-src %s">
<meta name="referrer" content="no-referrer"><title>Rackfold</title><link rel="icon" href="data:,"><style>%s</style></head>
<body><main></main><script id="report" type="application/json">%s</script><script type="module">%s</script></body></html>
`

func join(names ...string) (text, hash string) {
	for _, name := range names {
		content, _ := assets.ReadFile("assets/" + name) // it is compiled in
		text += string(content)
	}
	sum := sha256.Sum256([]byte(text))
	return text, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// page takes what json.Marshal made, in which no < is left to end the script.
func page(report []byte) []byte {
	style, styleHash := join("style.css")
	script, scriptHash := join("elements.js", "timeline.js", "attempts.js", "job.js", "main.js")
	return fmt.Appendf(nil, frame, styleHash, scriptHash, style, report, script)
}

// These keep a report small enough to send.
const (
	detailsReported = 500
	logReported     = 16 << 10
)

// Report is one page that holds a job's whole run, and needs no server.
func Report(source Source, first *model.Job) ([]byte, error) {
	answers := map[string]any{"first": first.ID}
	var attempts []*model.Attempt
	for _, j := range first.Run.Jobs {
		view := viewOf(j)
		view.Live = false
		answers["jobs/"+j.ID.String()], attempts = view, append(attempts, j.Attempts...)
	}
	rank := func(a *model.Attempt) int { return slices.Index([]model.State{model.Revoked, model.Failed}, a.State()) }
	slices.SortStableFunc(attempts, func(a, b *model.Attempt) int { return cmp.Or(rank(b)-rank(a), cmp.Compare(b.Seconds(), a.Seconds())) })
	attempts = attempts[:min(len(attempts), detailsReported)]
	var wanted []ids.Attempt
	for _, a := range attempts {
		wanted = append(wanted, a.ID)
	}
	logs, err := source.Logs(first.Run, wanted)
	if err != nil {
		return nil, err
	}
	for _, a := range attempts {
		log := logs[a.ID]
		answers["attempts/"+a.ID.String()] = detailOf(a, strings.ToValidUTF8(log[max(len(log)-logReported, 0):], "\uFFFD"))
	}
	report, err := json.Marshal(answers)
	return page(report), err
}
