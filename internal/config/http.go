package config

// HTTP is a request. URL, the values of Headers, Body and BodyFile are templates.
type HTTP struct {
	URL, Method string
	// Headers has its names in canonical form.
	Headers map[string]string
	// With neither Body nor BodyFile, the body is the event.
	Body string
	// BodyFile is relative to BodyDir, an absolute path that it may not leave.
	BodyFile, BodyDir string
	// Secret signs the request.
	Secret string
}
