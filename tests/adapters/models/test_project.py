import pytest

from epistemics.adapters.models.project import PAGE, Project


@pytest.fixture(params=["repository", "folder"])
def project(request, repo, tmp_path):
    (tmp_path / "outside.txt").write_text("hush")
    private = [".env", "prod.env", "keys/server.pem", "credentials.json", ".cache/notes.txt"]
    repo.write(
        {"docs/a.md": "\ufeffone\r\nTwo\r\npassword=hunter22\r\n", ".gitignore": ".cache/\n", "b.bin": b"\0hush"}
    )
    repo.write(dict.fromkeys(private, "hush")).sh("ln -s ../outside.txt link.txt; ln -s .env alias.txt; ln -s .. up")
    if request.param == "folder":
        repo.sh("rm -rf .git")
    return Project(str(repo.path))


def test_it_lists_reads_and_searches(project):
    assert project.list_files("DOCS") == "docs/a.md"
    assert project.read_file("./docs/a.md", 2) == "Two\npassword=REDACTED\n"
    assert project.search("two") == "docs/a.md:2: Two"


def test_it_sees_nothing_private_or_outside(project, tmp_path):
    paths = ["../outside.txt", str(tmp_path / "outside.txt"), "link.txt", "alias.txt", "up/outside.txt", ".git/config"]
    paths += [".env", "prod.env", "keys/server.pem", "credentials.json", ".cache/notes.txt", "b.bin", "docs", "", "\0"]
    assert {project.read_file(path) for path in paths} == {project.read_file("missing.txt")}
    assert project.search("hush") == project.search("password=h") == "(Nothing: it occurs nowhere.)"


def test_long_results_come_a_page_at_a_time(repo):
    project = Project(str(repo.write({"long.txt": "0123456789\n" * 5000, "wide.txt": "x" * 50_000}).path))
    assert project.read_file("long.txt").endswith("read on from line 1092.)")
    assert project.search("012").endswith("narrower.)")
    assert max(len(project.read_file(name)) for name in ("long.txt", "wide.txt")) < PAGE + 100


@pytest.mark.parametrize("cwd", ["", ".", "/no/such/folder"])
def test_a_directory_that_is_not_here_has_no_tools(cwd):
    assert Project(cwd).tools == []
