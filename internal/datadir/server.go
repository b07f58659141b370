package datadir

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/ecluse/ecluse/internal/problem"
)

// Servers compete for one lock, and commands probe another, so that a probe
// never makes a starting server think that it has a rival.
const (
	claimFile   = "server.lock"
	addressFile = "server.json"
)

// Server is how to reach the server that runs on a data folder.
type Server struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	PID   int    `json:"pid"`
}

// Claim is the right to serve a data folder. It ends with the process, however that ends.
type Claim struct {
	dir           Dir
	lock, address *os.File
}

// Claim takes the folder for this server, or says who has it.
func (d Dir) Claim() (*Claim, error) {
	file, err := os.OpenFile(d.Join(claimFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err = lock(file, syscall.LOCK_EX); err == nil {
		return &Claim{dir: d, lock: file}, nil
	}
	_ = file.Close()
	if !errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, err
	}
	const mend = "stop it first, or give this one another --data"
	if rival, found, _ := Lookup(string(d)); found {
		return nil, problem.New(problem.Conflict, "a server already runs on %s (%s, process %d): %s", d, rival.URL, rival.PID, mend)
	}
	return nil, problem.New(problem.Conflict, "a server already runs on %s: %s", d, mend)
}

// Advertise tells commands on the folder where the server is, until Release.
func (c *Claim) Advertise(url, token string) error {
	content, err := json.Marshal(Server{URL: url, Token: token, PID: os.Getpid()})
	if err != nil {
		return err
	}
	file, err := c.dir.draft(content)
	if err != nil {
		return err
	}
	if err = lock(file, syscall.LOCK_EX); err == nil {
		err = os.Rename(file.Name(), c.dir.Join(addressFile))
	}
	if err != nil {
		discard(file)
		return err
	}
	c.address = file
	return nil
}

// Release withdraws the address and lets another server start.
func (c *Claim) Release() {
	if c.address != nil {
		_ = os.Remove(c.dir.Join(addressFile))
		_ = c.address.Close()
	}
	_ = c.lock.Close()
}

// Lookup finds the server that runs on a data folder now. It creates nothing.
func Lookup(path string) (server Server, found bool, err error) {
	file, err := os.Open(Dir(path).Join(addressFile))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Server{}, false, nil
	}
	if err != nil {
		return Server{}, false, err
	}
	defer file.Close()
	// An address that nobody holds is what a killed server left.
	if err := lock(file, syscall.LOCK_SH); !errors.Is(err, syscall.EWOULDBLOCK) {
		return Server{}, false, err
	}
	err = json.NewDecoder(file).Decode(&server)
	return server, err == nil, err
}

func lock(file *os.File, how int) error {
	return syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
}
