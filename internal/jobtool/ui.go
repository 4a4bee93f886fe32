package jobtool

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/rackfold/rackfold/internal/admin"
	"github.com/rackfold/rackfold/internal/insight/model"
	"github.com/rackfold/rackfold/internal/insight/web"
	"github.com/rackfold/rackfold/internal/mount"
)

// UI serves the pages until it is interrupted.
func UI(ctx context.Context, store *mount.Table, args []string, out io.Writer) error {
	flags, address := newFlags(), "127.0.0.1:0"
	flags.StringVar(&address, "listen", address, "")
	if flags.Parse(args) != nil || flags.NArg() > 0 {
		return admin.ErrUsage
	}
	if _, err := strconv.Atoi(address); err == nil {
		address = "127.0.0.1:" + address
	}
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stopListening()
	archive, err := Open(ctx, store)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another place with --listen PORT or --listen HOST:PORT", err)
	}
	path, stop := web.Serve(listener, archive)
	defer stop()
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		fmt.Fprintln(os.Stderr, "warning: the pages and their token cross the network unencrypted; an SSH tunnel to the default address is safer")
	}
	if _, err := fmt.Fprintf(out, "Your jobs are at http://%s%s\nKeep the address to yourself. Ctrl-C stops the server.\n", listener.Addr(), path); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// report is private at first, as the history is.
func (t tool) report(j *model.Job) error {
	page, err := web.Report(t.Archive, j)
	name := j.ID.String() + ".html"
	if err == nil {
		err = os.WriteFile(name, page, 0o600)
	}
	if err == nil {
		_, err = fmt.Fprintf(t.out, "Wrote %s. It holds tasks' logs, file names and hot keys, so look before you send it.\n", name)
	}
	return err
}
