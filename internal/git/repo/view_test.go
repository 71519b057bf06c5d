package repo

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// checkOut fetches the base, and checks it out as a merge test would.
func (y *yard) checkOut() string {
	y.t.Helper()
	tip, err := y.Fetch(y.t.Context(), "main")
	require.NoError(y.t, err)
	s := y.Scratch("test")
	require.NoError(y.t, s.Checkout(y.t.Context(), tip, false))
	return s.Path()
}

func (y *yard) examine() ([]string, error) {
	tip, err := y.Fetch(y.t.Context(), "main")
	if err != nil {
		return nil, err
	}
	return y.Examine(y.t.Context(), tip)
}

func TestCheckoutsHaveTheTagsAndTheBase(t *testing.T) {
	t.Parallel()
	eachYard(t, func(t *testing.T, y *yard) {
		y.sh(y.origin, "git -c user.name=A -c user.email=a@example.com tag -am First v1; git tag old/one")
		w, p := y.prepare()
		for _, dir := range []string{w.Path(), y.checkOut()} {
			require.Equal(t, "v1", y.sh(dir, "git describe"))
			require.Equal(t, string(p.Base), y.sh(dir, "git rev-parse main origin/main origin/HEAD | sort -u"))
		}

		saved := y.save(w, "echo 1 >new; git add new; git commit -qm New; git tag -am Mine mine; git pack-refs --all")
		tip := y.advance("echo 2 >a.txt")
		y.sh(y.origin, "git tag v2 main; git tag -d old/one")
		if IsURL(y.opts.Location) {
			require.NoError(t, writeJSON(y.note(tagsNote), tags{Stamp: "a minute ago"}))
		}
		y.prepare()
		require.Equal(t, "mine old/one v1 v2", y.sh(w.Path(), "git tag | xargs"))
		require.Equal(t, string(saved.Commit+" "+tip), y.sh(w.Path(), "git rev-parse HEAD^1 origin/main | xargs"))
		require.Equal(t, "v1 v2", y.sh(y.checkOut(), "git tag | xargs"))
	})
}

func TestATagThatCannotBeFetchedIsAWarning(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.sh(y.origin, `git tag broken $(printf 'tree 1111111111111111111111111111111111111111\nauthor a <a> 1 +0000\ncommitter a <a> 1 +0000\n\nx\n' | git hash-object -w -t commit --stdin)`)
	warnings, err := y.examine()
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	require.Contains(t, warnings[0], "the tags cannot be fetched")
}

func TestTheCheckoutsOwnExcludesApply(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.sh(y.user, `mkdir .git/info; printf 'local.env\r\n' >.git/info/exclude; echo '*.swp' >../ignore; git config core.excludesFile "$PWD/../ignore"`)
	w, _ := y.prepare()
	require.NoError(t, w.RunSetup(t.Context(), func() error { return os.WriteFile(filepath.Join(w.Path(), "made"), nil, 0o644) }))
	require.Equal(t, []string{"work"}, y.save(w, "touch local.env a.swp work").Files)

	y.sh(y.user, "echo notes >.git/info/exclude")
	y.sh(w.Path(), "rm local.env; git config --remove-section include")
	y.prepare()
	require.Equal(t, []string{"local.env", "work"}, y.save(w, "touch local.env notes b.swp").Files)
}

func TestGitCryptFilesAreReadableAndNeverPushedInTheClear(t *testing.T) {
	needs(t, "git-crypt")
	t.Parallel()
	y := bareYard(t)
	y.work("echo early >early")
	y.advance("git-crypt init -k team; mkdir vault; echo '*.env filter=git-crypt-team diff=git-crypt-team' >vault/.gitattributes; echo old-words >vault/old.env")
	_, base, tip := y.work("grep -q old-words vault/old.env; echo own-words >vault/own.env; git add vault; git commit -qm Own; echo new-words >vault/new.env")
	require.NoError(t, y.Land(t.Context(), "main", base, tip))
	require.NotContains(t, y.sh(y.origin, "git log -p --text --all"), "-words")
	require.Equal(t, "new-words old-words own-words", y.sh(y.checkOut(), "git status --porcelain; cat vault/*.env | xargs"))
	warnings, err := y.examine()
	require.NoError(t, err)
	require.Empty(t, warnings)

	y.sh(y.user, "rm -r .git/git-crypt")
	_, err = y.examine()
	require.ErrorContains(t, err, "git-crypt-team")

	y.sh(y.user, "git config --remove-section filter.git-crypt-team")
	_, err = y.examine()
	require.ErrorContains(t, err, "git-crypt unlock")
	require.ErrorContains(t, second(y.Workspace("be-2").Prepare(t.Context(), Work{Base: "main", Branch: "ry/be-2"})), "in the clear")
}

func TestAFilterThatEncryptsMustSucceed(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.advance("git config filter.secrets.clean false; echo '*.key filter=secrets' >.gitattributes")
	w, _ := y.prepare()
	y.sh(w.Path(), "echo plain >new.key")
	require.ErrorContains(t, second(w.Save(t.Context(), "Work")), "filter 'secrets' failed")
}

func TestFiltersThatAreNotSetUp(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.advance(`printf '# *.x filter=git-crypt\r\n\r\n*.psd filter=lfs -text\r\n*.ipynb filter=strip\r\n' >.gitattributes`)
	warnings, err := y.examine()
	require.NoError(t, err)
	require.Len(t, warnings, 2)
	require.Contains(t, warnings[1], `"strip"`)

	y.advance("echo pointer >art.psd")
	_, err = y.examine()
	require.ErrorContains(t, err, "git lfs install")
}

func TestSHA256IsRefused(t *testing.T) {
	t.Parallel()
	y := checkoutYard(t)
	y.sh(y.user, "rm -rf .git; git init -qb main --object-format=sha256; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First")
	_, err := y.examine()
	require.ErrorContains(t, err, "SHA-256")
}

func TestAPartialCloneWorks(t *testing.T) {
	t.Parallel()
	y := bareYard(t)
	y.advance("echo 2 >a.txt")
	y.sh(y.origin, "git config uploadpack.allowFilter true")
	partial := filepath.Join(filepath.Dir(y.user), "partial")
	y.sh(y.user, `git clone -q --filter=blob:none -c user.name=A -c user.email=a@example.com "file://`+y.origin+`" ../partial; cd ../partial; echo own >>a.txt; git commit -qam Own`)
	y.opts.Location, y.opts.Checkout = partial, partial

	y.sh(y.user, "mv ../origin.git ../away")
	require.ErrorContains(t, second(y.Fetch(t.Context(), "main")), "it is a partial clone")
	y.sh(y.user, "mv ../away ../origin.git")

	w, base, tip := y.work("echo agent >>a.txt")
	require.Equal(t, "a", y.sh(w.Path(), "git show HEAD~3:a.txt"))
	require.NoError(t, y.Land(t.Context(), "main", base, tip))
	require.Equal(t, "2\nown\nagent", readText(partial, "a.txt"))

	y.advance("echo skipped >b.txt")
	y.advance("echo newest >b.txt")
	y.sh(partial, "git pull -q --no-rebase --no-edit")
	require.Equal(t, "newest", readText(y.checkOut(), "b.txt"))
}

const useLFS = "git lfs install --local --skip-repo >/dev/null; git lfs track '*.bin' >/dev/null; echo old-content >old.bin"

func TestLFSFilesTravelThroughTheMirror(t *testing.T) {
	needs(t, "git-lfs")
	t.Parallel()
	for name, open := range map[string]func(testing.TB) *yard{"checkout": checkoutYard, "bare": bareYard} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := open(t)
			y.advance(useLFS)
			if y.origin != y.user {
				y.sh(y.user, `git lfs push --all "file://`+y.origin+`"`)
			}
			w, base, tip := y.work(`grep -q old-content old.bin; echo new-content >new.bin
				mkdir -p .git/lfs/objects/00/00; echo forged >.git/lfs/objects/00/00/` + strings.Repeat("0", 64))
			require.Contains(t, y.sh(y.origin, "git show "+branch+":new.bin"), "oid sha256:")
			require.NoFileExists(t, y.lfsObject(strings.Repeat("0", 64)))
			require.NoDirExists(t, filepath.Join(w.Path(), "dev"))

			other, _ := y.elsewhere().prepare()
			require.Equal(t, "new-content", readText(other.Path(), "new.bin"))
			require.NoError(t, y.Land(t.Context(), "main", base, tip))
			require.Equal(t, "new-content old-content", y.sh(y.checkOut(), "cat *.bin | xargs"))
			if y.origin == y.user {
				require.Equal(t, "new-content", readText(y.user, "new.bin"))
			}

			y.sh(y.origin, `rm -r "$(git rev-parse --git-dir)/lfs/objects"`)
			_, err := y.elsewhere().examine()
			require.ErrorAs(t, err, new(*Incomplete))
		})
	}
}

func TestNoCommitIsPushedWithoutItsLFSFiles(t *testing.T) {
	needs(t, "git-lfs")
	t.Parallel()
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
		w.WriteHeader(http.StatusForbidden)
		_, _ = w.Write([]byte(`{"message": "over its quota"}`))
	}))
	defer server.Close()
	y := bareYard(t)
	y.advance(useLFS + "; rm old.bin; git config -f .lfsconfig lfs.url " + server.URL + "; git config lfs.locksverify false")
	w, p := y.prepare()
	require.Zero(t, asked.Load())
	tip := y.save(w, "echo new >new.bin; git config -f .lfsconfig lfs.url /nowhere").Commit
	require.ErrorContains(t, w.Push(t.Context(), tip), "over its quota")
	require.ErrorAs(t, y.Land(t.Context(), "main", p.Base, tip), new(*Obstacle))
	require.Equal(t, []Commit{p.Base, ""}, []Commit{y.tip("main"), y.tip(branch)})
}
