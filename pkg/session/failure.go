package session

import (
	"cmp"
	"strings"

	"github.com/jev-mcp/jev-mcp/internal/origin"
)

// networkCauses says in words what the commonest of the browser's errors mean.
var networkCauses = map[string]string{
	"ERR_CONNECTION_REFUSED":    "connection refused, as nothing listens at that host and port",
	"ERR_NAME_NOT_RESOLVED":     "no such host",
	"ERR_INTERNET_DISCONNECTED": "the browser is offline",
	"ERR_EMPTY_RESPONSE":        "the server hung up with no reply",
	"ERR_SSL_PROTOCOL_ERROR":    "the server does not speak HTTPS on that port",
	"ERR_TOO_MANY_REDIRECTS":    "a loop of redirects",
	"ERR_UNSAFE_PORT":           "browsers refuse that port",
}

var blockCauses = map[string]string{
	"mixed-content": "mixed content: an https page may not load from http",
	"csp":           "blocked by the page's Content-Security-Policy",
	"content-type":  "blocked for its Content-Type",
	"integrity":     "its integrity hash does not match",
}

// corsCauses has VALUE for what the browser found, and PAGE for the origin that asked.
var corsCauses = map[string]string{
	"MissingAllowOriginHeader":            "has no Access-Control-Allow-Origin header for PAGE",
	"AllowOriginMismatch":                 "has Access-Control-Allow-Origin: VALUE, and the page is PAGE",
	"InvalidAllowOriginValue":             "has the invalid Access-Control-Allow-Origin: VALUE",
	"MultipleAllowOriginValues":           "has several origins in Access-Control-Allow-Origin",
	"WildcardOriginNotAllowed":            "has Access-Control-Allow-Origin: *, which a request with credentials cannot use",
	"InvalidAllowCredentials":             "lacks Access-Control-Allow-Credentials: true",
	"InvalidStatus":                       "has a status that is not 2xx",
	"DisallowedRedirect":                  "is a redirect",
	"MethodDisallowedByPreflightResponse": "lacks VALUE in Access-Control-Allow-Methods",
	"HeaderDisallowedByPreflightResponse": "lacks VALUE in Access-Control-Allow-Headers",
}

// causeOf says why a request got no reply that its page may use.
func (ts *tabSet) causeOf(r *request, e *networkEvent) string {
	switch {
	case r.effect.Mocked:
		return "a mock aborted it"
	case r.relayedCause != "":
		return r.relayedCause
	case e.Cors.Error != "":
		return corsCause(e.Cors.Error, e.Cors.Value, r.by)
	case e.BlockedBy != "":
		return cmp.Or(blockCauses[e.BlockedBy], "blocked by the browser: "+e.BlockedBy)
	case r.kind == "Document" && !ts.guard.opens(r.url):
		return "blocked by jev-mcp's guard: it is outside allowedOrigins"
	case !ts.guard.loads(r.url):
		return "blocked by jev-mcp's guard: it is outside allowedOrigins and resourceOrigins"
	}
	return ts.guard.explain(r.url, e.Error)
}

func corsCause(code, value, page string) string {
	reply := "the reply "
	if strings.Contains(code, "Preflight") {
		reply = "the reply to its OPTIONS preflight "
	}
	cause, known := corsCauses[strings.TrimPrefix(code, "Preflight")]
	if !known {
		return strings.TrimSpace("blocked by CORS: " + code + " " + value)
	}
	return "blocked by CORS: " + reply + strings.NewReplacer("VALUE", value, "PAGE", origin.Of(page)).Replace(cause)
}

// inWords puts what an error of the browser's means before its code.
func inWords(code string) string {
	if words, known := networkCauses[strings.TrimPrefix(code, "net::")]; known {
		return words + " (" + code + ")"
	}
	return code
}
