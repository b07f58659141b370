package e2e

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ecluse/ecluse/e2e/harness"
	"github.com/ecluse/ecluse/internal/job"
)

var uploads = flag.Int("uploads", 200, "how many files the upload recipe is given")

// fileAPI is a flaky store of files. A request that fails may leave half a file.
type fileAPI struct {
	mu            sync.Mutex
	files         map[string]string
	puts, deletes int
	// Once it holds stallAt files, uploads hang until their callers have gone.
	stallAt, stalled int
	// doomed is a file whose uploads all fail.
	doomed string
}

func (a *fileAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A part of a file is kept too.
	name := strings.TrimPrefix(r.URL.Path, "/files/")
	a.mu.Lock()
	defer a.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer upload-token" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if r.Method == http.MethodDelete {
		if a.deletes++; a.deletes <= 2 {
			http.Error(w, "the file is still being processed", http.StatusConflict)
		} else {
			delete(a.files, name)
		}
		return
	}
	a.files[name] = "half"
	switch a.puts++; {
	case name == a.doomed:
		w.Header().Set("X-Should-Retry", "false")
		w.WriteHeader(http.StatusBadGateway)
	case len(a.files) >= a.stallAt:
		a.stalled++
		a.mu.Unlock()
		<-r.Context().Done()
		a.mu.Lock()
	case a.puts%50 == 0:
		w.WriteHeader(http.StatusServiceUnavailable)
	case a.puts%171 == 0:
		panic(http.ErrAbortHandler)
	default:
		a.files[name] = string(body)
	}
}

func (a *fileAPI) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func TestTheUploadRecipe(t *testing.T) {
	t.Parallel()
	api := &fileAPI{files: map[string]string{}, stallAt: *uploads / 2, doomed: "folder 0/0.txt"}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	p := recipe(t, "upload", "UPLOAD_URL="+server.URL, "UPLOAD_TOKEN=upload-token")
	var list strings.Builder
	for i := range *uploads {
		name := fmt.Sprintf("folder %d/%d.txt", i%10, i)
		p.Write("files/"+name, "all of "+name)
		fmt.Fprintln(&list, name)
	}
	p.Write("list.txt", list.String())
	p.Serve()
	jobs := func(filters ...string) []job.Job {
		return p.Run(append([]string{"jobs", "--limit", "0", "--json"}, filters...)...).JSON[[]job.Job]()
	}
	// Each thousand files get the harness's whole patience.
	await := func(what string, files int, enough func() bool) {
		for step := 1000; step < files; step += 1000 {
			harness.Eventually(t, what, func() (far bool) { api.locked(func() { far = len(api.files) >= step }); return far })
		}
		harness.Eventually(t, what, enough)
	}
	idle := func() bool { return len(jobs("--state", "queued,running,cancelling", "--limit", "1")) == 0 }
	// checkStored wants the API to hold the files whose jobs succeeded, whole, and no other.
	checkStored := func() int {
		want := map[string]string{}
		for _, j := range jobs("--hook", "upload", "--state", "succeeded") {
			name := strings.Trim(string(j.Input), `"`)
			want[name] = "all of " + name
		}
		api.locked(func() {
			if diff := cmp.Diff(want, api.files); diff != "" {
				t.Errorf("the API's files (-want +got):\n%s", diff)
			}
		})
		return len(want)
	}

	batch := p.Run("submit", "upload", "list.txt", "--lines", "--detach", "--json").JSON[job.Batch]().ID.String()
	await("half is sent", *uploads/2, func() (stalled bool) { api.locked(func() { stalled = api.stalled >= 4 }); return stalled })
	p.Run("cancel", batch)
	harness.Eventually(t, "the clean-ups have ended", idle)
	if failed := jobs("--hook", "drop-partial", "--state", "failed"); len(failed) != 2 {
		t.Fatalf("%d clean-ups failed, and the API refused 2", len(failed))
	}

	api.locked(func() { api.stallAt, api.doomed = *uploads+1, "" })
	for range 2 { // The doomed file's clean-up comes first, then its upload.
		p.Run("run", "reconcile")
		harness.Eventually(t, "what was reconciled has ended", idle)
	}
	if stored := checkStored(); stored < *uploads/3 || stored > *uploads/2 || len(jobs("--state", "failed")) > 0 {
		t.Errorf("%d files are stored after the cancel, and these jobs failed: %v", stored, jobs("--state", "failed"))
	}

	p.Run("retry", "--batch", batch, "--state", "cancelled", "--detach")
	await("the rest is sent", *uploads, idle)
	if stored := checkStored(); stored != *uploads {
		t.Errorf("%d files of %d are stored", stored, *uploads)
	}
}
