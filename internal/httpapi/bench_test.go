package httpapi_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/ecluse/ecluse/internal/client"
	"github.com/ecluse/ecluse/internal/httpapi/apitest"
	"github.com/ecluse/ecluse/internal/service"
)

// BenchmarkSubmit shows what HTTP adds to a durable submit by 64 callers. The
// client shares the process, so its work is counted too.
func BenchmarkSubmit(b *testing.B) {
	for name, connect := range map[string]func(*apitest.Server) service.Submitter{
		"direct": func(s *apitest.Server) service.Submitter { return s.App },
		"admin":  func(s *apitest.Server) service.Submitter { return client.New(s.URL, apitest.AdminToken) },
		"stored": func(s *apitest.Server) service.Submitter {
			return client.New(s.URL, s.Token(service.Operator, "alpha"))
		},
	} {
		b.Run(name, func(b *testing.B) {
			server := apitest.Start(b)
			_, err := server.App.PauseQueue(server.Context, service.QueueChange{Project: "alpha", Queue: "default"})
			apitest.Check(b, err)
			submitter, request := connect(server), service.JobRequest{Project: "alpha", Hook: "echo"}
			request.Input = []byte(`{"text":"` + strings.Repeat("x", 190) + `"}`)
			b.SetParallelism(max(1, 64/runtime.GOMAXPROCS(0)))
			b.ReportAllocs()
			b.ResetTimer()
			b.RunParallel(func(more *testing.PB) {
				for more.Next() {
					if _, err := submitter.Submit(server.Context, request); err != nil {
						b.Error(err)
					}
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "jobs/s")
		})
	}
}
