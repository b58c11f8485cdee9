package cluster

// Source says where a step is found in the original's source code.
type Source struct {
	// Of is the original and its version, such as "JStorm 2.1.1".
	Of string `json:"of"`
	// Calls is the call path, in the order of the calls.
	Calls []Call `json:"calls"`
	// Differs says what the original does where stormtui does something else.
	Differs string `json:"differs,omitempty"`
}

// Call is a method on a Source's path.
type Call struct {
	// Depth is 0 for an entry point, and one more than its caller's for the rest.
	Depth int    `json:"depth"`
	Name  string `json:"name"`
	Does  string `json:"does,omitempty"`
}
