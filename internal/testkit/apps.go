package testkit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/action"
)

// App is a packaged web app that scripts/apps serves, with its sample data.
type App struct {
	Name string
	// login is the path of its sign-in page, and user and password the names of the fields there.
	login, user, password string
	// Pages are the paths of some typical pages.
	Pages []string
	// Ready is a check that passes once any of them has loaded.
	Ready string
}

// The apps.
var (
	Django = App{"django", "/admin/login/?next=/admin/", "Username", "Password", []string{
		"/admin/", "/admin/shop/product/", "/admin/shop/order/?status__exact=new", "/admin/shop/order/3/change/", "/admin/auth/user/1/change/",
	}, "selector:#content"}
	WordPress = App{"wordpress", "/wp-login.php", "Username or Email Address", "Password", []string{
		"/", "/wp-admin/", "/wp-admin/edit.php", "/wp-admin/edit-comments.php", "/wp-admin/edit-tags.php?taxonomy=category",
		"/wp-admin/options-general.php", "/wp-admin/post.php?post=5&action=edit",
	}, "selector:body:not(.block-editor-page) #wpadminbar, .edit-post-header button"}
	MediaWiki = App{"mediawiki", "/index.php?title=Special:UserLogin", "Username", "Password", []string{
		"/index.php?title=Larkspur_Island", "/index.php?title=Larkspur_Island&action=history", "/index.php?title=Ferry_timetable&action=edit",
		"/index.php?title=Special:RecentChanges", "/index.php?title=Special:Preferences", "/index.php?search=herons&fulltext=1",
	}, "selector:#firstHeading"}
	DokuWiki = App{"dokuwiki", "/doku.php?id=start&do=login", "Username", "Password", []string{
		"/doku.php?id=start", "/doku.php?id=opening_hours&do=edit", "/doku.php?do=recent", "/doku.php?do=admin&page=usermanager",
	}, "selector:#dokuwiki__content"}
	MLflow = App{Name: "mlflow", Pages: []string{"/#/experiments", "/#/experiments/1/runs", "/#/models", "/#/models/leaf-classifier"}, Ready: "text-contains:leaf-"}

	Apps = []App{Django, WordPress, MediaWiki, DokuWiki, MLflow}
)

// SignIn returns the steps that sign its administrator in.
func (a App) SignIn(address string) []action.Action {
	if a.login == "" {
		return nil
	}
	return []action.Action{
		{Type: action.Navigate, URL: address + a.login},
		{Type: action.Type, Target: a.user, Text: new("admin")},
		{Type: action.Type, Target: a.password, Text: new("correct-horse-7"), Submit: true},
	}
}

// Serve starts a fresh copy on loopback, and returns its address and the function that ends it.
func (a App) Serve(ctx context.Context) (address string, stop func(), err error) {
	const startTimeout = 2 * time.Minute
	dir, err := os.MkdirTemp("", "jev-"+a.Name)
	if err != nil {
		return "", nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	host := free.Addr().(*net.TCPAddr)
	var said bytes.Buffer
	cmd := exec.Command(filepath.Join(Root(), "scripts", "apps"), "serve", a.Name, dir, strconv.Itoa(host.Port))
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &said, &said, time.Second
	if err := errors.Join(free.Close(), cmd.Start()); err != nil {
		return "", nil, err
	}
	running, ended := context.WithCancel(context.Background())
	go func() {
		_ = cmd.Wait() // It ends by our signal.
		ended()
	}()
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		<-running.Done()
		_ = os.RemoveAll(dir)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	for ctx.Err() == nil && running.Err() == nil {
		conn, err := net.Dial("tcp", host.String())
		if err == nil {
			return "http://" + host.String(), stop, conn.Close()
		}
		<-poll.C
	}
	stop()
	return "", nil, fmt.Errorf("%s did not start; `scripts/apps install %[1]s` installs it: %s", a.Name, said.String())
}
