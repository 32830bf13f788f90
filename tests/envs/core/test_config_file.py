import pytest

from tests.toy import high_card
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.config_file import overridden

TEXT = 'format = 1\nplayers = 3\nreward = "score"  # é\nfirst_player = "player_2"\n'


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.upper().encode(),
        TEXT.title().replace("First_P", "First-P").encode(),
        TEXT.replace("format = 1\n", "").replace("3", '"3"').encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "table.toml").write_bytes(content)
    config = high_card.env(config=tmp_path / "table.toml").game.config
    assert (config.players, config.reward, config.first_player) == (3, "score", 2)


def test_arguments_override_the_file_key_by_key(tmp_path):
    (tmp_path / "table.toml").write_text(TEXT.upper())
    assert high_card.env(config=tmp_path / "table.toml", players=5).game.seats == 5
    assert overridden({"A": {"x": 1, "y": 2}}, {"a": {"Y": 3}}) == {"a": {"x": 1, "Y": 3}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"players = ", "not valid TOML"),
        ("# a\nplayers =\xa03".encode(), r"line 2, column 10\): 'players =\\xa03'"),
        (b"players = 3\nPLAYERS = 4", "players is given twice"),
        (b"format = 2", "format 2; this release reads 1"),
        (b"players = 7", "players: should be less than or equal to 6, not 7"),
        (TEXT.encode("utf-16"), "not UTF-8 text; save it as UTF-8"),
        (TEXT.encode("cp1252"), "not UTF-8 text; save it as UTF-8"),
        (b"# a\rplayers = 3\r", r"invalid character '\\r' \(at line 1"),
        (b"a = True", r"Invalid value \(at line 1, column 5\): 'a = True'"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 300_000, "limit of 256 KB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "table.toml").write_bytes(content)
    with pytest.raises(OptionError, match=cause):
        high_card.env(config=tmp_path / "table.toml")
