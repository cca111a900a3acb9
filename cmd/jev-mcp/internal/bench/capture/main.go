// Command capture freezes the questions that a run asks on packaged real sites,
// as fixtures for jev-mcp bench. Right answers come from the page, never from a
// model. From the repository's root:
//
//	go run ./cmd/jev-mcp/internal/bench/capture
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"

	"github.com/jev-mcp/jev-mcp/cmd/jev-mcp/internal/bench"
	"github.com/jev-mcp/jev-mcp/internal/testkit"
	"github.com/jev-mcp/jev-mcp/internal/testkit/loopback"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

// site is an installed package's pages: a folder of files, or an app.
type site struct {
	name, dir string
	app       testkit.App
	// ready is a check that passes once a page can be used.
	ready  string
	credit string
}

// alias stands in the fixtures for the site's loopback address.
func (s *site) alias() string { return "https://" + s.name + ".example" }

var (
	python = &site{name: "python", dir: "/usr/share/doc/python3.11/html", ready: "selector:div.body",
		credit: "The Python 3.11 documentation (Debian's python3.11-doc). Copyright Python Software Foundation; PSF License Version 2."}
	jqueryUI = &site{name: "jquery-ui", dir: "/usr/share/doc/libjs-jquery-ui-docs/examples", ready: "selector:.ui-button, .ui-tabs, .ui-accordion, .ui-autocomplete",
		credit: "The jQuery UI demos (Debian's libjs-jquery-ui-docs). Copyright jQuery Foundation and other contributors; MIT License."}
	todoMVC = &site{name: "todomvc", dir: "node_modules/todomvc/examples", ready: "selector:#new-todo",
		credit: "TodoMVC (npm's todomvc). Copyright Addy Osmani, Sindre Sorhus, Pascal Hartig and Stephen Sawchuk; MIT License."}
	django    = appSite(testkit.Django, "Django's admin (Debian's python3-django). Copyright Django Software Foundation and individual contributors; BSD 3-Clause License.")
	wordPress = appSite(testkit.WordPress, "WordPress (Debian's wordpress). Copyright the WordPress contributors; GPL version 2 or later.")
	mediaWiki = appSite(testkit.MediaWiki, "MediaWiki (Debian's mediawiki). Copyright the MediaWiki contributors; GPL version 2 or later.")
	mlflow    = appSite(testkit.MLflow, "MLflow (conda-forge's mlflow). Copyright Databricks, Inc.; Apache License 2.0.")
)

func appSite(app testkit.App, credit string) *site {
	return &site{name: app.Name, app: app, ready: app.Ready, credit: credit}
}

func main() {
	out := flag.String("out", "testdata/bench/sites.json", "the `file` to write")
	only := flag.String("only", "", "capture only the scenes whose site/path matches this `regexp`, to try them out")
	flag.Parse()
	if err := captureAll(*out, *only); err != nil {
		log.Fatal(err)
	}
}

func captureAll(out, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	browser, err := session.Launch(ctx, loopback.Browser())
	if err != nil {
		return err
	}
	defer func() { _ = browser.Close() }()
	var cases []bench.Case
	failed := 0
	for _, s := range scenes {
		name := s.site.name + "/" + s.path
		if !wanted.MatchString(name) || ctx.Err() != nil {
			continue
		}
		captured, err := captureScene(ctx, browser, s)
		if err != nil {
			failed++
			log.Printf("%s: %v", name, err)
			continue
		}
		log.Printf("%s: %d cases", name, len(captured))
		cases = append(cases, captured...)
	}
	if failed > 0 {
		return fmt.Errorf("%d scenes failed, so nothing is written", failed)
	}
	encoded, err := encode(cases)
	if err := errors.Join(err, ctx.Err(), os.MkdirAll(filepath.Dir(out), 0o750)); err != nil {
		return err
	}
	return os.WriteFile(out, encoded, 0o644)
}

// serve returns the site's address, and the function that ends it.
func (s *site) serve(ctx context.Context) (origin string, stop func(), err error) {
	if s.dir == "" {
		return s.app.Serve(ctx)
	}
	if _, err := os.Stat(s.dir); err != nil {
		return "", nil, fmt.Errorf("%w; `make test` installs the sites", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(s.dir)))
	// Debian's jQuery UI demos load their scripts by these absolute paths, one of them outdated.
	for _, dir := range []string{"/usr/share/javascript/", "/usr/share/nodejs/"} {
		mux.Handle(dir, http.StripPrefix(dir, http.FileServer(http.Dir(dir))))
	}
	mux.Handle("/usr/share/nodejs/require.js", http.RedirectHandler("/usr/share/nodejs/requirejs/require.js", http.StatusFound))
	server := httptest.NewServer(mux)
	return server.URL, server.Close, nil
}

// encode writes one case a line, which is small and still shows in a diff.
func encode(cases []bench.Case) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	b.WriteString(`{"source": `)
	err := enc.Encode([]string{
		"Made by `go run ./cmd/jev-mcp/internal/bench/capture`. The goals are model-written; the answers come from the pages. The states quote:",
		python.credit, jqueryUI.credit, todoMVC.credit, django.credit, wordPress.credit, mediaWiki.credit, mlflow.credit,
	})
	separator := `, "cases": [`
	for i := 0; i < len(cases) && err == nil; i++ {
		b.WriteString(separator)
		err, separator = enc.Encode(cases[i]), ","
	}
	b.WriteString("]}\n")
	return b.Bytes(), err
}
