package stream

import (
	"context"
	"embed"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/jev-mcp/jev-mcp/internal/timeline"
	"github.com/jev-mcp/jev-mcp/pkg/session"
)

//go:embed page
var page embed.FS

// route answers a request about a session.
type route func(http.ResponseWriter, *http.Request, Session)

// routes serves each route for the first session, and beneath s/NAME for any.
func (v *Viewer) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range map[string]route{
		"/{$}": file("index.html"), "/viewer.js": file("viewer.js"), "/style.css": style,
		"/view": v.streaming(v.view), "/pictures/{run}/{name}": picture,
		"/events": whileOpen(v.streaming(v.events)), "/screenshot": whileOpen(screenshot), "/logs": whileOpen(logs),
	} {
		handle := func(w http.ResponseWriter, r *http.Request) {
			s := v.find(r.PathValue("session"))
			if s.Source == nil {
				http.Error(w, "there is no such session", http.StatusNotFound)
				return
			}
			serve(w, r, s)
		}
		mux.HandleFunc("GET "+pattern, handle)
		mux.HandleFunc("GET /s/{session}"+pattern, handle)
	}
	return mux
}

func whileOpen(serve route) route {
	return func(w http.ResponseWriter, r *http.Request, s Session) {
		if s.Source.condition().Closed != "" {
			http.Error(w, "the session has no browser", http.StatusServiceUnavailable)
			return
		}
		serve(w, r, s)
	}
}

func file(name string) route {
	return func(w http.ResponseWriter, r *http.Request, _ Session) { http.ServeFileFS(w, r, page, "page/"+name) }
}

func style(w http.ResponseWriter, _ *http.Request, _ Session) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	_, _ = io.WriteString(w, timeline.Style)
}

// picture serves only a file that is the picture of one of a run's steps.
func picture(w http.ResponseWriter, r *http.Request, s Session) {
	h, _ := s.Source.Feed.history.get()
	for _, e := range append(slices.Clip(h.earlier), h.current) {
		if strconv.Itoa(e.id) != r.PathValue("run") || e.records == nil {
			continue
		}
		for _, row := range e.timeline(true).Rows {
			path := string(row.Picture.Path)
			if filepath.Base(path) == r.PathValue("name") && slices.Contains([]string{".png", ".jpg"}, filepath.Ext(path)) {
				http.ServeFile(w, r, path)
				return
			}
		}
	}
	http.NotFound(w, r)
}

func screenshot(w http.ResponseWriter, r *http.Request, s Session) {
	ctx, cancel := context.WithTimeout(r.Context(), answerLimit)
	defer cancel()
	png, err := s.Source.Screenshot(ctx)
	if err != nil {
		http.Error(w, "the page cannot be pictured just now", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(png)
}

func logs(w http.ResponseWriter, r *http.Request, s Session) {
	afterID, _ := strconv.Atoi(r.FormValue("afterId"))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct {
		Logs []session.LogEntry `json:"logs"`
	}{append([]session.LogEntry{}, s.Source.Logs(afterID)...)})
}
