package flow

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/jev-mcp/jev-mcp/pkg/trace"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Time    string      `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Skipped *junitFault `xml:"skipped"`
	Caveat  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit returns the outcomes as JUnit XML: a suite for each flow, and a case
// for each task.
func JUnit(outcomes []Outcome) ([]byte, error) {
	all := junitSuites{junitCounts: junitCounts{Name: "jev-mcp"}}
	var elapsed time.Duration
	for _, o := range outcomes {
		suite := o.junit()
		all.Suites = append(all.Suites, suite)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
		elapsed += o.Elapsed
	}
	all.Time = seconds(elapsed.Milliseconds())
	body, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

func (o Outcome) junit() junitSuite {
	name := cmp.Or(o.Flow.Name, "goals")
	suite := junitSuite{junitCounts: junitCounts{Name: name, Tests: len(o.Flow.tasks), Time: seconds(o.Elapsed.Milliseconds())}}
	for i, t := range o.Flow.tasks {
		c := junitCase{Name: t.Goal, Class: name, Time: seconds(0)}
		switch {
		case i < len(o.Episodes):
			e := &o.Episodes[i]
			c.Name, c.Time, c.Caveat = e.Goal, seconds(e.ElapsedMS), e.Caveat
			if !e.Reached {
				c.Failure = failure(e)
				suite.Failures++
			}
		case o.Err != nil:
			c.Error = &junitFault{Message: o.Err.Error()}
			suite.Errors++
		default:
			c.Skipped = &junitFault{Message: "an earlier task was blocked"}
			suite.Skipped++
		}
		c.Name = cmp.Or(c.Name, fmt.Sprintf("task %d", i+1))
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}

func failure(e *trace.Episode) *junitFault {
	lines := []string{"ended at " + e.FinalURL}
	for _, check := range e.Checks {
		lines = append(lines, checkLine(check))
	}
	return &junitFault{Message: explain(e), Type: e.Stopped, Text: strings.Join(lines, "\n")}
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
