"""Sets up a private Python environment in .venv, the first time only, and then runs one of:

python run.py lab           open the course in JupyterLab
python run.py demo          grade a made-up class (not in the students' handout)
python run.py test          run the tests (likewise)
python run.py grader ...    run any grader command (likewise)
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
PINS = ROOT / "constraints.txt"

COMMANDS = {
    "lab": ["jupyterlab", "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"],
    "demo": ["grader", "demo"],
    "test": ["pytest", "-n", "auto"],
    "grader": ["grader"],
}


def set_up(extra: str) -> None:
    recipe = [file.read_text(encoding="utf-8") for file in (ROOT / "pyproject.toml", PINS) if file.exists()]
    wanted, stamp = "".join([str(ROOT), *recipe]), SCRIPTS.parent / f"installed{extra}.txt"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print("Setting up .venv. This takes a minute or two, once.", flush=True)
    venv.create(SCRIPTS.parent, with_pip=True)
    pins = ["--constraint", PINS.name] if PINS.exists() else []
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *pins, "--editable", f".{extra}"], cwd=ROOT):
        sys.exit("The set-up failed; pip's message is above. Run this command again once that is fixed.")
    stamp.write_text(wanted, encoding="utf-8")


def main(name: str = "", *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this is the check)
        sys.exit("The course needs Python 3.11 or later.")
    if name not in (COMMANDS if (ROOT / "grader").is_dir() else ["lab"]):
        sys.exit(__doc__)
    set_up("[test]" if name == "test" else "")
    command = [PYTHON, "-m", *COMMANDS[name], *arguments]
    if name == "lab" and hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container
    os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}"
    if name != "grader":
        os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
