package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ecluse/ecluse/internal/gitrepo"
	"github.com/ecluse/ecluse/internal/job"
	"github.com/ecluse/ecluse/internal/render"
)

const (
	// MaxPushCommits bounds the commits that the event of a whole push lists.
	MaxPushCommits = 1000
	// eventRoom is the text that an event's commits may hold. JSON spends at most
	// six bytes on one, and the rest is left for the event's other fields.
	eventRoom = job.MaxOriginBytes * 15 / 100

	maxSubjectRunes = 100
	shortIDDigits   = 7
)

// push starts the event of a move from before, which is empty for none, to after.
func (h *head) push(repo *gitrepo.Repo, before, after string) *job.Push {
	branch, tag := shortNames(h.ref)
	return &job.Push{
		Repo: repo.Name(), Ref: h.ref, Branch: branch, Tag: tag,
		Before: cmp.Or(before, strings.Repeat("0", len(after))), After: after, Tip: h.tip,
		Forced: h.forced, Commits: []job.Commit{},
	}
}

// commitPush is the event of pushing one commit on top of its first parent.
func commitPush(repo *gitrepo.Repo, head *head, commit gitrepo.Commit) *job.Push {
	push := head.push(repo, firstParent(commit), commit.ID)
	list(push, commit)
	return push
}

func list(push *job.Push, commit gitrepo.Commit) {
	push.Commits = append(push.Commits, commit.Commit)
	push.Truncated = push.Truncated || commit.Truncated
}

func firstParent(commit gitrepo.Commit) string {
	if len(commit.Parents) == 0 {
		return ""
	}
	return commit.Parents[0]
}

// size is how much of eventRoom a commit takes. Any one commit fits.
func size(commit gitrepo.Commit) int {
	const keysAndDate = 64
	total := keysAndDate + len(commit.Message) + len(commit.Author.Name) + len(commit.Author.Email)
	for _, texts := range [][]string{commit.Parents, commit.Added, commit.Modified, commit.Removed} {
		for _, text := range texts {
			total += len(text) + 1
		}
	}
	return total
}

func shortNames(ref string) (branch, tag string) {
	if name, found := strings.CutPrefix(ref, gitrepo.BranchPrefix); found {
		return name, ""
	}
	if name, found := strings.CutPrefix(ref, gitrepo.TagPrefix); found {
		return "", name
	}
	return "", ""
}

// ShortName is a ref as users name it: a branch, a tag or HEAD.
func ShortName(ref string) string {
	branch, tag := shortNames(ref)
	return cmp.Or(branch, tag, ref)
}

func (h Hook) spec(push *job.Push) job.Spec {
	spec := job.Spec{Hook: h.Name, Title: Title(push), Origin: job.Origin{Push: push}}
	if h.Ordered {
		// Quoting makes text of a name that is not UTF-8, and keeps it distinct.
		spec.Chain = push.Repo + ":" + strconv.Quote(push.Ref)
	}
	return spec
}

// Title says in one line what a job is about: a short id and its subject.
func Title(push *job.Push) string {
	short := push.After[:shortIDDigits]
	switch n := len(push.Commits); {
	case push.Tag != "":
		return short + " tag " + Subject(push.Tag)
	case n == 0:
		return short + " " + Subject(ShortName(push.Ref)) + " moved here"
	case n == 1:
		return strings.TrimSpace(short + " " + Subject(push.Commits[0].Message))
	default:
		return fmt.Sprintf("%s %s (and %d before it)", short, Subject(push.Commits[n-1].Message), n-1)
	}
}

// Subject is the first line of a message, as short and printable text.
func Subject(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	runes := []rune(strings.TrimSpace(line))
	if len(runes) > maxSubjectRunes {
		runes = append(runes[:maxSubjectRunes-1], '…')
	}
	return render.OneLine(string(runes))
}
