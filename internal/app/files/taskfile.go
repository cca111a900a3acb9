package files

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/input"
	"github.com/jev-mcp/jev-mcp/internal/origin"
	"github.com/jev-mcp/jev-mcp/pkg/action"
	"github.com/jev-mcp/jev-mcp/pkg/run"
)

// Version is the version of the format that SaveTasks writes.
const Version = 1

// TaskFile is a flow: tasks that run one after another on one page.
type TaskFile struct {
	Version int    `json:"version"`
	Start   string `json:"start,omitempty"`
	// Hosts are where the flow may go. Each covers its subdomains.
	Hosts []string `json:"hosts,omitempty" validate:"dive,notblank"`
	// Login names the saved login that it starts from.
	Login string `json:"login,omitempty"`
	Tasks []Task `json:"tasks" validate:"required,min=1,dive"`
}

// Task is one goal. It needs a goal or a plan.
type Task struct {
	Goal   string   `json:"goal"`
	Verify []string `json:"verify"`
	// Steps limits the chooser's steps, if it is set.
	Steps  *int              `json:"steps,omitempty"`
	Values map[string]string `json:"values,omitempty"`
	// Plan is nil for a task that is the chooser's. It is empty for a run that
	// was verified with no action.
	Plan []action.Action `json:"plan,omitzero"`
	// Script is given by a flag, and never stored.
	Script string `json:"-"`
}

// LoadTasks reads a task file, or a bare list of tasks. Its errors and warnings name
// the file and the place.
func LoadTasks(path string) (f *TaskFile, warnings []string, err error) {
	value, err := input.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	if list, ok := value.([]any); ok {
		value = map[string]any{"tasks": list}
	}
	f = new(TaskFile)
	unknown, err := input.Decode(value, f)
	if f.Version > Version {
		return nil, nil, fmt.Errorf("%s: version %d needs a newer jev-mcp", path, f.Version)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, key := range unknown {
		// Without a misspelt "within", a step could act on another control.
		if strings.Contains(key, ".plan[") {
			return nil, nil, fmt.Errorf("%s: %s: unknown key", path, key)
		}
		warnings = append(warnings, fmt.Sprintf("%s: unknown key %q is ignored", path, key))
	}
	for i, t := range f.Tasks {
		if strings.TrimSpace(t.Goal) == "" && len(t.Plan) == 0 {
			return nil, warnings, fmt.Errorf("%s: tasks[%d].goal: is required, unless there is a plan", path, i)
		}
	}
	return f, warnings, nil
}

// PlanOf returns the file that replays finished runs, which may also visit hosts.
// Its address is the first run's, with any secret hidden.
func PlanOf(hosts []string, results ...*run.Result) TaskFile {
	file := TaskFile{Start: results[0].Replay.URL}
	for _, result := range results {
		file.Tasks = append(file.Tasks, taskOf(result.Replay))
		hosts = slices.Concat(hosts, Hosts(result.Visited...))
	}
	file.Hosts = slices.Compact(slices.Sorted(slices.Values(hosts)))
	return file
}

// taskOf returns the stored form of a run's replay.
func taskOf(t run.Task) Task {
	task := Task{Goal: t.Goal, Verify: []string{}, Values: t.Values, Plan: append([]action.Action{}, t.Plan...)}
	if t.Goal == "" && len(t.Plan) == 0 {
		task.Goal = "Check the page" // A run that only read leaves no step, and a task needs one or a goal.
	}
	for _, check := range t.Checks {
		task.Verify = append(task.Verify, check.String())
	}
	return task
}

// Hosts returns the hosts of some addresses, each once. That of a file is "file".
func Hosts(addresses ...string) []string {
	var hosts []string
	for _, address := range addresses {
		u, err := url.Parse(origin.WithoutLogin(address))
		if err != nil {
			continue
		}
		host := strings.ToLower(u.Hostname())
		if u.Scheme == "file" {
			host = "file"
		}
		if host != "" && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// SaveTasks writes f, private to the user. It replaces a file at path in one step,
// so a failure leaves that file whole.
func SaveTasks(path string, f TaskFile) error {
	f.Version = Version
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(f); err != nil {
		return err
	}
	return input.WriteFile(path, text.Bytes())
}
