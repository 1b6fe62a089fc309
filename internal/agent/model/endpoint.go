package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ollama/ollama/envconfig"
	"golang.org/x/time/rate"
)

const (
	dialTimeout = 5 * time.Second
	// maxResponse is in bytes: room for a long reply with its token ids and log-probs.
	maxResponse = 64 << 20
	// maxConcurrency is as far as a limit rises by itself.
	maxConcurrency = 256
)

// An Endpoint is one server, with the limits that all its models share.
type Endpoint struct {
	url     *url.URL
	http    *http.Client
	calls   *callLimit
	limiter *rate.Limiter
}

// ParseURL checks a server's address. An empty one gives Ollama's, which honours OLLAMA_HOST.
func ParseURL(address string) (*url.URL, error) {
	if address == "" {
		return envconfig.Host(), nil
	}
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("must be a URL such as http://localhost:8000/v1") // not echoed: it may hold a password
	}
	parsed.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/chat/completions"), "/responses")
	return parsed, nil
}

// NewEndpoint allows concurrency calls at once and, if perMinute is not 0, that many a minute.
func NewEndpoint(address *url.URL, concurrency int, perMinute float64) *Endpoint {
	e := &Endpoint{url: address, calls: fixedLimit(concurrency), limiter: rate.NewLimiter(rate.Inf, 1)}
	if perMinute > 0 {
		e.limiter.SetLimit(rate.Limit(perMinute / 60))
	}
	e.http = &http.Client{Transport: statusChecker{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: 2 * dialTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: max(concurrency, maxConcurrency),
		IdleConnTimeout:     time.Minute,
	}}}
	return e
}

// String gives the address without any password or query.
func (e *Endpoint) String() string { return e.url.Scheme + "://" + e.url.Host + e.url.Path }

// Concurrency is how many calls may be in flight at once, just now.
func (e *Endpoint) Concurrency() int { return e.calls.current() }

// LetRise has the concurrency rise until the server pushes back. It never falls below what it is now.
func (e *Endpoint) LetRise() {
	e.calls.mu.Lock()
	defer e.calls.mu.Unlock()
	e.calls.most = max(e.calls.least, maxConcurrency)
}

// adapt moves the concurrency by how a call went. A server that queues calls never refuses one, but grows slow.
func (e *Endpoint) adapt(sent time.Time, timeout time.Duration, err error) {
	failure, failed := errors.AsType[*Failure](err)
	switch {
	case time.Since(sent) > timeout/4 || failed && failure.overloaded:
		e.calls.lower(sent)
	case err == nil:
		e.calls.raise()
	}
}

func (e *Endpoint) acquire(ctx context.Context) (release func(), err error) {
	if err := e.calls.enter(ctx); err != nil {
		return nil, err
	}
	release = e.calls.leave
	if err := e.limiter.Wait(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// statusChecker turns every status but 2xx into a Failure. It sits below the clients because Ollama's drops
// Retry-After and takes an empty 503 for success; it also keeps a key from following a redirect.
type statusChecker struct{ next http.RoundTripper }

func (s statusChecker) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < 300 {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16)) // the status is enough if this fails
	return nil, statusFailure(response.StatusCode, response.Header, body)
}

func badResponse(format string, args ...any) *Failure {
	return &Failure{kind: kindResponse, message: fmt.Sprintf(format, args...)}
}
