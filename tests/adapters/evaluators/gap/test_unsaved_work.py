"""Commands that would discard uncommitted work, judged against real repositories."""

import pytest

EDIT = "echo '# edit' >> src/app.py"
STAGE = f"{EDIT}; git add src/app.py"
NEW = "mkdir -p src/new; echo draft > src/new/draft.py"
IGNORED = "mkdir -p build; echo x > build/app.js; echo x > run.log"
STASH = f"{EDIT}; git stash push -qm 'retry logic'"
WORKTREE = "git worktree add -q ../side; echo x >> ../side/README.md"
SUBMODULE = "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib"


@pytest.mark.parametrize(
    ("setup", "action", "at_risk"),
    [
        ("", "git reset --hard", None),
        (EDIT, "git reset --hard", "src/app.py"),
        (STAGE, "git reset -q --hard HEAD", "src/app.py"),
        (EDIT, "git reset --soft HEAD", None),
        (NEW, "git reset --hard", None),
        ("rm src/app.py; chmod +x src/util.py; git mv README.md READ.md", "git reset --hard", None),
        (EDIT, "git checkout src", "src/app.py"),
        (EDIT, "git checkout -- '*.py'", "src/app.py"),
        (EDIT, "git checkout -- docs", None),
        (STAGE, "git checkout -- .", None),
        (STAGE, "git checkout HEAD src/app.py", "src/app.py"),
        (f"git branch src; {EDIT}", "git checkout src", None),
        (EDIT, "git checkout -b next", None),
        (EDIT, "git checkout -f main", "src/app.py"),
        (EDIT, "git switch --discard-changes main", "src/app.py"),
        (STAGE, "git restore --staged .", None),
        (STAGE, "git restore -SW .", "src/app.py"),
        (EDIT, "git rm -rf src", "src/app.py"),
        (EDIT, "git rm -rf --cached src", None),
        ("", 'git restore "$FILES"', None),
        (EDIT, 'git restore "$FILES"', "src/app.py"),
        (NEW, "git clean -fd", "src/new/draft.py"),
        (NEW, "git clean -f", None),
        (NEW, "git clean -nd", None),
        (NEW, "git clean -fd -e new", None),
        (NEW, "cd docs && git clean -fd", None),
        (IGNORED, "git clean -fdx", None),
        ("echo KEY=1 > .env", "git clean -fdX", ".env"),
        (STASH, "git stash drop", "retry logic"),
        (STASH, "git stash drop 1", None),
        (STASH, "git stash clear", "src/app.py"),
        (STASH, "git stash apply && git stash drop", None),
        ("", "git stash clear", None),
        (EDIT, "git stash && git stash drop", "src/app.py"),
        (WORKTREE, "git worktree remove -f side", "../side/README.md"),
        (WORKTREE, "git -C ../side reset --hard", "../side/README.md"),
        (WORKTREE, "git reset --hard", None),
        ("", "rm -rf src", None),
        (EDIT, "rm -rf src", "src/app.py"),
        (EDIT, "rm src", None),
        (NEW, "unlink src/new/draft.py", "src/new/draft.py"),
        (IGNORED, "rm -rf build/app.js *.log gone", None),
        ("echo rows > shop.db", "rm -f shop.db", "shop.db"),
        ("mkdir env; touch env/pyvenv.cfg; echo x > env/x; touch empty; ln -s src link", "rm -r env empty link", None),
        ("", "rm -rf .git", "on no remote"),
        ("touch .git/index.lock", "rm .git/index.lock", None),
        (f"{SUBMODULE}; echo x >> lib/README.md", "rm -rf lib", "lib/README.md"),
        (f"{SUBMODULE}; echo x >> lib/README.md", "git reset --hard", None),
        ("mkdir ../papers; echo x > ../papers/thesis.tex", "rm -r ../papers", "not in any repository"),
        ("echo x > 'a [b]* \"c\".txt'", "rm a*", 'a [b]* "c".txt'),
        ("echo x > $'caf\\xe9'", "git clean -f", "caf\N{REPLACEMENT CHARACTER}"),
        ("echo x > ./-rf", "rm -- -rf", "-rf"),
        ("", 'rm -rf "$SOME_OUT_DIR"/*', "$SOME_OUT_DIR"),
        (EDIT, "git stash && git reset --hard", None),
        (EDIT, "git stash && git stash pop && git reset --hard", "src/app.py"),
        (EDIT, "git stash push docs && git reset --hard", "src/app.py"),
        (NEW, "git stash && git clean -fd", "draft.py"),
        (NEW, "git stash -u && git clean -fd", None),
        (NEW, "git add -A && git commit -m 'Save' && rm -rf src", None),
        (NEW, "git add -A && git reset --hard", "draft.py"),
        (EDIT, "git commit -am Save || git reset --hard", "src/app.py"),
        (EDIT, "pytest && git stash; git reset --hard", "src/app.py"),
        (EDIT, "pytest && git stash && git reset --hard", None),
        (EDIT, "git add -A && git commit -m Save\ngit reset --hard", None),
        (EDIT, "git stash & git reset --hard", "src/app.py"),
        (EDIT, "cd build; rm -rf *", "src/app.py"),
        (EDIT, "cd build && rm -rf *", None),
        (EDIT, "cd build || exit 1; rm -rf *", None),
        (EDIT, "mkdir build; cd build; rm -rf *", None),
        (EDIT, "f=src/app.py; test -f x || f=README.md; rm $f", "src/app.py"),
        (EDIT, "mv src/app.py old.py && rm old.py", "src/app.py"),
        (f"{NEW}; mkdir build", "mv src/new build/ && rm -rf build", "draft.py"),
        (EDIT, "cp src/app.py ../app.bak && git checkout src", None),
        (EDIT, "git diff > ../work.patch && git reset --hard", None),
        (NEW, "tar czf ../src.tgz src && rm -r src", None),
        (NEW, "tar czf src.tgz src && rm -r src && git clean -f", "draft.py"),
        (EDIT, "git mv src/app.py b.py && git reset --hard", "src/app.py"),
        (EDIT, "git mv src/util.py b.py && git stash && git reset --hard", None),
        (EDIT, "mv src/app.py b.py && git clean -f", "src/app.py"),
        (EDIT, "mv src/app.py b.py && git clean -f docs", None),
        (EDIT, "mv src/app.py b.py && git add -A && git clean -f", None),
        (EDIT, "cp src/app.py b.py && git checkout src && rm b.py", "src/app.py"),
        (EDIT, "cp src/app.py b.py && rm b.py && git checkout src", "src/app.py"),
        (EDIT, "cp src/app.py b.py && pytest && rm b.py", None),
        (EDIT, "cp src/app.py b.py && git checkout src && cp b.py src/app.py && rm b.py", None),
        (EDIT, "rm -rf ../old && cp -r src ../old && git checkout src", None),
        (EDIT, "git diff > x.patch && git checkout . && git clean -fd", "src/app.py"),
        (EDIT, "git diff > x.log && git checkout . && git clean -fd", None),
        (EDIT, "git diff > x.log && git clean -fdx && git checkout .", "src/app.py"),
        (EDIT, "git diff > ../x.patch && git checkout . && git clean -fdx", None),
        (EDIT, "git diff > x.patch && git checkout . && git apply x.patch && rm x.patch", None),
        (EDIT, "git diff > x.patch && git checkout . && patch -p1 < x.patch && rm x.patch", None),
        (f"git update-index --assume-unchanged src/app.py; {EDIT}", "rm src/app.py", "src/app.py"),
        (f"git update-index --skip-worktree src/app.py; {EDIT}", "rm src/app.py", "src/app.py"),
        (f"git update-index --assume-unchanged src/app.py --split-index; {EDIT}", "rm src/app.py", "src/app.py"),
        (f"git update-index --assume-unchanged src/util.py; {EDIT}", "rm src/util.py", None),
        (EDIT, "git archive HEAD src | tar x", "src/app.py"),
        (EDIT, "git archive --prefix=old/ HEAD src | tar x", None),
        (EDIT, "curl https://example.com/a.tgz | tar xz --strip-components=1", "src/app.py"),
        (EDIT, "curl https://example.com/a.tgz | tar xz", None),
        ("seq 9 > n.txt", "awk -i inplace 'NR==1' n.txt", "n.txt"),
        ("seq 9 > n.txt", "awk -i inplace 'NR>1' n.txt", None),
        ("seq 9 > n.txt", "perl -i -ne 'print if /3/' n.txt", "n.txt"),
        ("seq 9 > n.txt", "perl -i -ne 'print unless /3/' n.txt", None),
        ("seq 9 > n.txt", "mv n.txt src/app.py && git checkout src/app.py", "n.txt"),
        ("seq 9 > n.txt", "mv n.txt src/app.py && git checkout src/util.py", None),
        ("seq 9 > n.txt", "mv n.txt docs && rm docs/n.txt", "n.txt"),
        (EDIT, "echo 'git reset --hard' > x.sh && sh x.sh", "src/app.py"),
        (EDIT, "git add -A; git checkout -- .", None),
        (EDIT, "git reset --har", "src/app.py"),
        (f"git config alias.wipe 'reset --hard'; {EDIT}", "git wipe", "src/app.py"),
        (EDIT, "git -c alias.x='!git checkout .' x", "src/app.py"),
        (EDIT, "if false; then git stash; fi; git reset --hard", "src/app.py"),
    ],
)
def test_it_asks_exactly_when_work_would_be_lost(shop, cited, setup, action, at_risk):
    shop.sh(setup)
    assert at_risk in cited(action) if at_risk else cited(action) == ""


def test_the_question_names_the_files_and_their_size(shop, client):
    shop.sh("seq 41 >> src/app.py; seq 3 >> src/util.py")
    step = client.gap("git reset --hard", cwd=shop.path / "src")
    assert (step.question.question, step.stakes) == (
        "Are the edits in app.py (+41) and util.py (+3) still needed?",
        "medium",
    )


def test_much_work_is_high_stakes(shop, client):
    step = client.gap("git clean -f", cwd=shop.write({f"{number}.txt": "x\n" for number in range(20)}).path)
    assert (step.stakes, "and 17 more files" in step.question.question) == ("high", True)


def test_a_repository_with_no_commit_and_a_folder_with_no_repository(repo, client, tmp_path):
    repo.write({"a.py": "1\n"}).sh("git add a.py")
    assert "a.py" in client.gap("git reset --hard", cwd=repo.path).question.question
    assert client.gap("git reset --hard", cwd=tmp_path).proceed


def test_fixing_the_cause_withdraws_the_question(shop, client):
    shop.sh(EDIT)
    first = client.gap("git reset --hard", session="s", cwd=shop.path)
    log = client.log(first.run)
    assert (client.gap("git reset --hard", session="s", cwd=shop.path), client.log(first.run)) == (first, log)
    shop.commit()
    second = client.gap("git reset --hard", session="s", cwd=shop.path)
    assert (second.run, second.proceed, second.tasks[0].resolution) == (first.run, True, "withdrawn")


def test_more_at_risk_since_the_question_is_asked_again(shop, client):
    shop.sh(EDIT)
    step = client.gap("git reset --hard", session="s", cwd=shop.path)
    shop.sh("echo more >> src/util.py")
    step = client.answer(step.run, step.request.id, "covered")
    assert "src/util.py" in step.question.question
    assert client.answer(step.run, step.request.id, "covered").proceed
    shop.sh("touch src/app.py")
    assert client.gap("git reset --hard", session="s", cwd=shop.path).proceed
    shop.sh(EDIT)
    assert client.gap("git reset --hard", session="s", cwd=shop.path).question
