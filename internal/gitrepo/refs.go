package gitrepo

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// The prefixes of full ref names, and the name that stands for a detached HEAD.
const (
	BranchPrefix = "refs/heads/"
	TagPrefix    = "refs/tags/"
	Detached     = "HEAD"
)

// Refs is where a repository's branches and tags stand.
type Refs struct {
	// IDs maps full names to object ids. Annotated tags are peeled.
	IDs map[string]string
	// Default is the default branch's full name, else Detached, else empty.
	Default string
	head    string
}

// Tip returns the id that a full name, or Detached, stands at.
func (r Refs) Tip(ref string) string {
	if ref == Detached {
		return r.head
	}
	return r.IDs[ref]
}

// Branches lists the branches' full names: the default one, then the rest sorted.
func (r Refs) Branches() []string {
	branches := r.under(BranchPrefix)
	if i := slices.Index(branches, r.Default); i > 0 {
		branches = slices.Insert(slices.Delete(branches, i, i+1), 0, r.Default)
	}
	return branches
}

// Tags lists the tags' full names, sorted.
func (r Refs) Tags() []string { return r.under(TagPrefix) }

func (r Refs) under(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.IDs)), func(ref string) bool { return !strings.HasPrefix(ref, prefix) })
}

// Sync returns the present refs, with every commit that they reach readable.
func (r *Repo) Sync(ctx context.Context) (Refs, error) {
	listed, err := r.list(ctx, "--symref")
	if err != nil {
		return Refs{}, err
	}
	return r.CatchUp(ctx, listed)
}

// List is all that a poll needs when nothing has changed: one run of git, which
// gives the IDs and fetches nothing. It spares a forge from listing every pull
// request, at the price of not learning the default branch afresh.
func (r *Repo) List(ctx context.Context) (Refs, error) { return r.list(ctx, "--heads", "--tags") }

func (r *Repo) list(ctx context.Context, options ...string) (Refs, error) {
	if r.local() {
		return r.stored(ctx)
	}
	list, err := r.call(listPatience, slices.Concat([]string{"ls-remote"}, options, []string{remoteName})...)
	if err != nil {
		return Refs{}, err
	}
	listing, err := list.output(ctx)
	return parseRefs(listing), err
}

// CatchUp makes the listed commits readable. Its refs may be newer than those.
func (r *Repo) CatchUp(ctx context.Context, listed Refs) (Refs, error) {
	if !r.local() {
		return r.updateMirror(ctx, listed)
	}
	var candidates []string
	for _, name := range []string{"refs/remotes/origin/HEAD", "HEAD"} {
		target, err := r.git("symbolic-ref", "--quiet", name).output(ctx)
		if err != nil && !answeredNo(err) && name == "HEAD" {
			return Refs{}, err
		}
		candidates = append(candidates, strings.Replace(target, "refs/remotes/origin/", BranchPrefix, 1))
	}
	return listed.withDefault(append(candidates, Detached)...), nil
}

// withDefault takes the first candidate that exists. A bare repository's HEAD
// often names a branch that nobody pushed, so the usual names follow.
func (r Refs) withDefault(candidates ...string) Refs {
	candidates = append(candidates, BranchPrefix+"main", BranchPrefix+"master")
	if branches := r.under(BranchPrefix); len(branches) == 1 {
		candidates = append(candidates, branches[0])
	}
	r.Default = ""
	if i := slices.IndexFunc(candidates, func(ref string) bool { return r.Tip(ref) != "" }); i >= 0 {
		r.Default = candidates[i]
	}
	return r
}

// stored reads the refs on this machine.
func (r *Repo) stored(ctx context.Context) (Refs, error) {
	listing, err := r.git("show-ref", "--head", "--heads", "--tags", "--dereference").output(ctx)
	if answeredNo(err) {
		err = nil
	}
	return parseRefs(listing), err
}

// parseRefs reads the output of show-ref or ls-remote.
func parseRefs(listing string) Refs {
	refs := Refs{IDs: map[string]string{}}
	for line := range strings.SplitSeq(listing, "\n") {
		id, name, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
		switch target, isHead := strings.CutSuffix(name, " HEAD"); {
		case id == "ref:" && isHead:
			refs.Default = target
		case !isID(id):
		case name == "HEAD":
			refs.head = id
		case hasAnyPrefix(name, BranchPrefix, TagPrefix):
			refs.IDs[strings.TrimSuffix(name, "^{}")] = id
		}
	}
	return refs
}
