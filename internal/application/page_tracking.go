package application

import (
	"fmt"
	"net"

	"github.com/rackfold/rackfold/internal/hadoop/yarn"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/insight/web"
)

// ServePage shows one application for as long as this process lives, and returns the address for YARN's proxy.
func (h *Home) ServePage(id yarn.ApplicationID, host string) (url string, err error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return "", err
	}
	path, _ := web.Serve(listener, ownRun{h, id})
	return fmt.Sprintf("http://%s%s", listener.Addr(), path), nil
}

// ownRun is a web.Source that keeps the user's other runs to itself.
type ownRun struct {
	*Home
	id yarn.ApplicationID
}

func (o ownRun) Runs() ([]int64, error) { return []int64{Started(o.id)}, nil }

func (o ownRun) Update(run *model.Run) error {
	if run.Started != Started(o.id) {
		return fmt.Errorf("this page shows only %s; rackfold ui shows all your jobs", o.id)
	}
	run.Dir, run.Where = o.RunDir(run.Started), o.id.String()
	return run.CatchUp(o.files)
}
