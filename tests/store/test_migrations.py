"""Which files make up the migrations."""

from bot.store import opening


def test_only_sql_files_in_numbered_folders_count(tmp_path):
    scripts = {"02/b.sql": b"B", "02/a.sql": b"A", "01/first.sql": b"FIRST"}
    litter = (".DS_Store", "01/.DS_Store", "02/._a.sql", "02/a.sql~", "__pycache__/c.sql")
    for name, content in (scripts | dict.fromkeys(litter, b"\x00\xff")).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert opening.read_migrations(tmp_path) == ("FIRST", "A;\nB")
