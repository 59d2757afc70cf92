from pathlib import Path

import click
from click.testing import CliRunner

from digitize.training import manifest, recipe
from digitize.training.__main__ import app


def test_every_step_of_the_recipe_is_a_command_that_takes_its_arguments():
    for arguments in recipe.command_lines(Path("my data"), Path("work"), 1):
        command = app
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        assert {Path("my data"), Path("work"), Path("work/detector")} & set(
            command.make_context("step", arguments).params.values()
        )


def test_a_rebuild_from_other_data_is_refused_by_name(tmp_path, monkeypatch):
    (text := tmp_path / "text" / "hin.txt").parent.mkdir()
    text.write_text("एक", "utf-8")
    (listing := tmp_path / "manifest").write_text("\n".join(manifest.manifest_of(tmp_path)))
    monkeypatch.setattr(manifest, "MANIFEST", listing)
    assert manifest.differences(tmp_path) == []
    text.write_text("दो", "utf-8")
    done = CliRunner().invoke(app, ["rebuild", str(tmp_path), str(tmp_path / "work")])
    assert done.exit_code == 1
    assert "text/*.txt: not as in the manifest" in done.output
