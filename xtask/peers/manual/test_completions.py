"""The completions, in bash itself."""

import pytest
from scene import Scene

# What bash does on Tab, with the function that the script registered.
PRESS_TAB = """
set +eu
source <(schemarouter completions bash)
registered=$(complete -p schemarouter)
registered=${registered#*-F }
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
${registered%% *} schemarouter "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("insp", "inspect"),
        ("add mcp-c", "mcp-config"),
        ("add mcp-config file --tru", "--trust-annotations"),
        ("--json run words --allow-m", "--allow-mutations"),
        ("plan words --require un", "units"),
    ],
)
def test_tab_completes(typed, offered, tmp_path):
    printed = Scene(tmp_path, "").shell(f"COMP_WORDS=(schemarouter {typed}){PRESS_TAB}")
    assert printed.split() == [offered]
