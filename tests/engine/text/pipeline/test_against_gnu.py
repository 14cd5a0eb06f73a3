"""Generated pipelines give the same bytes here as in bash with the GNU tools."""

import os
import shutil
import subprocess
from random import Random

import pytest

from engine import catalog
from engine.core.audit import audit

TOOLS = ["bash", "awk", "cat", "cut", "grep", "head", "paste", "rev", "sed", "sort", "tac", "tail", "tr", "uniq", "wc"]
CASES = int(os.environ.get("PIPELINE_CASES", "150"))
WORDS = [
    "the",
    "The",
    "then",
    "cat",
    "Cat",
    "sing",
    "singing",
    "a",
    "aa",
    "b",
    "9",
    "10",
    "-2",
    "3.5",
    "007",
    "x+y",
    "",
]
BASIC = [
    *["the", "^a", "ing$", "[A-Z]", "[^a-z ]", "a*", "^$", ".", "x+y", r"a\+", r"s\(ing\)*", r"\(.\)\1", r"a\{2\}"],
    *[r"the\|then", r"\<c", r"g\>", r"\w\w*", "[[:digit:]][[:digit:]]*", r"\.", "[]x-]", "*a", r"\bthe\b", "t.*e"],
]
EXTENDED = ["the|then", "(s|si|sin)g?", "[0-9]+", "^(a|b)+", "a{1,2}", "[a-z]+ing", r"x\+", "(.) (.)", "c?at$"]
PROGRAMS = [
    *["{print $2}", "{print $NF, NF}", "{print NR, $1 $2}", "$1 > 9", '$1 == "the" {print $2}', "/ing/ {print $1}"],
    *["{s += $1} END {print s, NR}", "NR % 2 == 0", "!seen[$1]++", "$2 ~ /^[a-z]+$/ && NF > 2", "$1 < $2", "!NF"],
    *["{print length($1), toupper($2)}", '{print prev "-" $1; prev = $1}', "{print substr($0, 2, 3), $1 / 4}"],
    *['BEGIN {OFS = ":"} {if (NF > 1) print $(NF-1), -$1 + 1}', "length > 8 || /^$/"],
]


def has_gnu_tools():
    if not all(map(shutil.which, TOOLS)):
        return False
    return all(b"GNU" in subprocess.run([x, "--version"], capture_output=True).stdout for x in ("sort", "sed", "grep"))


pytestmark = pytest.mark.skipif(not has_gnu_tools(), reason="the GNU tools are not installed")


def text(rng):
    gaps = rng.choice([[" "], ["\t"], [","], [" ", "  ", "\t", ", "]])
    lines = [
        "".join(word + rng.choice(gaps) for word in rng.choices(WORDS, k=rng.randint(0, 3))) + rng.choice(WORDS)
        for _ in range(rng.randint(0, 9))
    ]
    return "\n".join(line for line in lines for _ in range(rng.choice([1, 1, 2]))) + rng.choice(["\n", "\n", ""])


def stage(rng):
    pick = rng.choice

    def flags(letters):
        chosen = rng.sample(letters, rng.randint(0, min(3, len(letters))))
        return "-" + pick(["", " -"]).join(chosen) if chosen else ""

    extended, pattern = pick([("", pick(BASIC)), ("-E", pick(EXTENDED))])
    new = pick(["", "X", "[&]", r"\n", r"\&", *[r"<\1>"] * ("(" in pattern)])
    key = pick(["", "", "-k2", "-k 2,2", "-k1,1n", "-k2,2nr -k1,1", "-k 2,3r", "-k2b"])
    return pick(
        [
            pick(["cat", "cat - b.txt", "cat a.txt b.txt", "rev", "tac", "echo -n 'a  b' c", r"echo -e 'a\tb\n'"]),
            f"head {pick(['-n ', '-n -', '-', '-n'])}{rng.randint(0, 6)}",
            f"tail {pick(['-n ', '-n +', '-', '-n -'])}{rng.randint(0, 6)}",
            f"grep {extended} {flags('ivcnowx')} '{pattern}' {pick(['', '', 'a.txt b.txt'])}",
            f"""sort {flags("nrufs")} {pick(["", "", "-t,", "-t ' '"])} {key}""",
            f"uniq {flags('cdui')}",
            f"""tr {pick(["", "-s", "-c", "-sc"])} {pick(["a-z", "A-Za-z", "' ,'", "aeg"])} """
            + pick([r"'\n'", "xy", "A-C", r"'[\012*]'"]),
            pick(
                [
                    "tr -d 'a-e'",
                    r"tr -sc '[:alpha:]' '\n'",
                    r"tr -cd 'a-z\n'",
                    "tr -s ' a'",
                    "tr '[:upper:]' '[:lower:]'",
                    r"tr -ds a '\n'",
                ]
            ),
            f"wc {flags('lwc')} {pick(['', '', 'a.txt', '< a.txt', 'a.txt b.txt', '- b.txt'])}",
            f"""cut {pick(["-c", "-f", "-d, -f", "-s -d ' ' -f "])}{pick(["1", "2", "3,1", "2-", "-2", "1-2,2-3"])}""",
            f"""paste {pick(["", "-s", "-d,", "-sd ',;'"])} {pick(["-", "- -", "a.txt -", "a.txt b.txt"])}""",
            f"sed {extended} '{pick(['', '', '2', '/a/'])}s/{pattern}/{new}/{pick(['', 'g', '2', 'gi', 'p'])}'",
            "sed " + pick(["2d", "-n '2,4p'", "'/^$/d'", "'$d'", "-n '/the/,/a/p'", "'/a/!d;s/a/b/'", "'2,$d'"]),
            f"""awk {pick(["", "-F,", "-F ' +'", r"-F '[,;]'"])} '{pick(PROGRAMS)}'""",
        ]
    )


def in_bash(problem, folder):
    """Only commands that this file wrote are run."""
    for name, content in problem["files"].items():
        (folder / name).write_text(content)
    settings = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
    stdin = problem.get("stdin", "").encode()
    done = subprocess.run(
        ["bash", "-c", problem["command"]], input=stdin, capture_output=True, cwd=folder, env=settings
    )
    return done.stdout.decode()


def test_generated_pipelines(tmp_path):
    differences = []
    for seed in range(CASES):
        rng = Random(seed)
        command = " | ".join(stage(rng) for _ in range(rng.randint(1, 3)))
        problem = {"command": command, "stdin": text(rng), "files": {"a.txt": text(rng), "b.txt": text(rng)}}
        trace = catalog.run("pipeline", problem).trace
        if trace.result["stdout"] != (wanted := in_bash(problem, tmp_path)):
            differences.append((problem, trace.result["stdout"], wanted))
        if seed % 5 == 0:
            assert audit(trace) == [], problem
    assert differences == []


@pytest.mark.parametrize(
    "command",
    [
        r"tr -sc 'A-Za-z' '\n' < a.txt | tr A-Z a-z | sort | uniq -c | sort -n -r | sed 5q",
        "tr -sc 'A-Za-z' '\\012' < a.txt > w\ntail +2 w > next\npaste w next | sort | uniq -c | sort -nr",
        r"tr -sc A-Za-z '\n' <a.txt >w && paste w <(tail -n +2 w) <(tail -n +3 w) | LC_ALL=C sort -t$'\t' -k2",
        "rev a.txt |\n  cut -c 1-3 | rev \\\n | sort -u  # endings",
        "grep zebra a.txt && echo yes || echo no; grep -c the *.txt",
        'awk "{print $2}" a.txt; awk "{print \\$2}" a.txt',
        "echo one > c; echo two >> c; cat c; sort c > c; wc c",
        """echo "a 'b'  c" d\\ e '' '$1|;' "\\"" x#y -n; echo $nothing end""",
        "echo café | wc; echo café | grep -c 'caf.$'",
    ],
)
def test_the_shell(command, tmp_path):
    story = "The cat saw the dog.\nThe dog, singing, saw 2 cats!\n"
    problem = {"command": command, "files": {"a.txt": story, "b.txt": "the end\n"}}
    assert catalog.run("pipeline", problem).trace.result["stdout"] == in_bash(problem, tmp_path) != ""


def test_practice_questions(tmp_path):
    algorithm = catalog.load("pipeline")
    for seed, settings in enumerate([{}] * 12 + [ask.settings for ask in algorithm.asks]):
        problem = algorithm.sample(Random(seed)) | dict(settings)
        assert catalog.run("pipeline", problem).trace.result["stdout"] == in_bash(problem, tmp_path) != ""
