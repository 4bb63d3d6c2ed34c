"""The tests keep out of the user's real folders."""

from processes import output_of


def test_a_process_that_a_test_starts_shares_its_home(own_home, tmp_path_factory):
    remembering = (
        "from simulator.run.saving.autosaves import autosave_folder; autosave_folder().mkdir()\n"
        "from simulator.ui.context.preferences import Preferences; Preferences().save()"
    )
    output_of("-c", remembering)
    assert own_home.is_relative_to(tmp_path_factory.getbasetemp())
    assert {path.name for path in own_home.iterdir()} == {"autosaves", "preferences.json"}
