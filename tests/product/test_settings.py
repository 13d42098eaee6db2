import pytest

from derive.settings import SettingsError, SettingsFinder


def test_the_nearest_file_holds_and_its_paths_start_beside_it(write, tmp_path):
    write("derive.toml", "directives = ['strict']")
    write("course/derive.toml", "\ufeffpreamble = 'macros.tex'\r\n")
    write("course/macros.tex", "")
    finder = SettingsFinder()
    assert finder.for_file("other/a.md").directives == ("strict",)
    inner = finder.for_file("course/week 1/a.md")
    assert (inner.preamble, inner.directives) == ((str(tmp_path / "course/macros.tex"),), ())


@pytest.mark.parametrize(
    ("pattern", "excluded", "kept"),
    [
        ("drafts", "week/drafts/a.md", "drafts.md"),
        ("drafts/", "drafts/a.md", "old drafts/a.md"),
        ("*.ipynb", "week/a.ipynb", "week/a.md"),
        ("week/old", "week/old/a.md", "other/week/old/a.md"),
        (r"week\*.md", "week/a.md", "a.md"),
        ("./a.md", "a.md", "week/a.md"),
        ("**/old/*.tex", "old/a.tex", "old/a.md"),
    ],
)
def test_exclusion(write, pattern, excluded, kept):
    write("derive.toml", f"exclude = ['{pattern}']")
    settings = SettingsFinder().for_file("a.md")
    assert settings.excludes(excluded)
    assert not settings.excludes(kept)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exclude = [", "end of document"),
        ("exclud = []", "unknown setting 'exclud'"),
        ("exclude = 3", "list of strings"),
        ("preamble = 'gone.tex'", "gone.tex does not exist"),
        (r'directives = ["assume \sigma > 0"]', "single quotes"),
        (r'directives = ["assume \beta > 0"]', "single quotes"),
        (b"# caf\xe9", "utf-8"),
    ],
)
def test_bad_settings_name_the_file_and_the_cause(write, text, cause):
    write("derive.toml", text)
    with pytest.raises(SettingsError, match=f"derive.toml: .*{cause}"):
        SettingsFinder().for_file("a.md")
