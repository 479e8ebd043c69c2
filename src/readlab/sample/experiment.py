"""A simulated 2 x 2 self-paced reading experiment, in a file as PCIbex writes it.

The sentences are garden paths. Without `that` they are ambiguous (`amb`), and a phrase such as
`about the mayor` makes the ambiguous part `long`:

    The editor believed (that) the story (about the mayor) was wrong from the start.

The critical word is the second verb. No one read these sentences: all times are drawn at random.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from readlab.io.files import atomic

READERS = 32
# The position of the critical word in each condition.
CRITICAL = {"amb_short": 6, "unamb_short": 7, "amb_long": 9, "unamb_long": 10}
# The true effects in log ms, at the critical word (0) and the next (1): amb less unamb, long less
# short, and how much larger the effect of ambiguity is in long sentences. All others are 0.
EFFECTS = {
    0: {"ambiguity": 0.14, "length": 0.0, "ambiguity:length": 0.16},
    1: {"ambiguity": 0.09, "length": 0.0, "ambiguity:length": 0.0},
}
# This reader, counted from 0, presses through the sentences and guesses the answers.
INATTENTIVE = 12
_MEAN_LOG_TIME, _PER_LETTER, _AT_THE_END = 5.75, 0.015, 0.2
_SD = {"reader": 0.2, "item": 0.04, "word": 0.04, "slope": 0.04, "residual": 0.24}

_ITEMS = """\
editor|believed|story|about the mayor|was wrong from the start
coach|knew|player|from the north|would leave after the season
doctor|noticed|wound|on the ankle|had healed within a week
judge|doubted|witness|for the defence|could recall all the details
pilot|heard|warning|from the tower|was meant for another plane
teacher|understood|question|about the poem|had puzzled half the class
farmer|discovered|fence|behind the barn|was broken in two places
tourist|forgot|ticket|for the ferry|would expire on that day
manager|announced|plan|for the office|had failed to save money
chef|remembered|recipe|for the sauce|would need far more butter
student|read|chapter|on the war|was missing from most copies
lawyer|accepted|offer|from the bank|had come much too late
sailor|saw|island|beyond the reef|was covered in thick fog
nurse|mentioned|patient|by the window|had slept through the night
banker|confirmed|payment|to the builder|would arrive before the weekend
artist|revealed|portrait|of the queen|was painted from a photograph"""
_FILLERS = """\
After the storm, the children collected shells on the beach.
The baker opened the shop before the sun came up.
A letter from the council arrived early on Monday morning.
The gardener planted roses along the wall last spring.
Nobody in the village had ever seen so much snow.
The driver stopped twice, because the engine was getting hot.
Our neighbour keeps three hens and a very old goat.
The library stays open late during the winter months.
Two cyclists waited under the bridge until the rain stopped.
The singer thanked the band and walked off the stage.
Before lunch, the clerk sorted the parcels by their size.
The museum bought a map that was drawn on silk.
A fox crossed the road and vanished into the hedge.
The plumber promised to return with a longer pipe.
Most of the guests left soon after the speeches ended.
The captain wrote in the log every evening at six."""
_PRACTICE = (
    "Press the space bar to see each word.\nA question follows every sentence that you read."
)
_HEADINGS = [
    *("Results reception time", "MD5 hash of participant's IP address", "Controller name"),
    *("Order number of item", "Inner element number", "Label", "Latin Square Group"),
    *("PennElementType", "PennElementName", "Parameter", "Value", "EventTime"),
]
_LOGGED = ["code", "group", "item", "condition"]
_OF_WORDS = ["Reading time", "Newline?", "Sentence (or sentence MD5)"]
_OF_QUESTIONS = ["Whether or not answer was correct (NULL if N/A)", "Time taken to answer"]
_FIRST_SECOND = 1_700_000_000


@dataclass(frozen=True)
class _Trial:
    """`slope` is how far the item's effect of ambiguity is from the average one."""

    label: str
    item: str
    condition: str
    words: list[str]
    log_times: np.ndarray
    slope: float = 0.0


def write_pcibex_results(path: Path, seed: int = 0) -> None:
    """Write the results of 32 simulated readers on 16 items in a Latin square, and 16 fillers."""
    random = np.random.default_rng(seed)
    items = [_versions(n, line, random) for n, line in enumerate(_ITEMS.split("\n"), start=1)]
    practice, fillers = _others("practice", _PRACTICE, random), _others("filler", _FILLERS, random)
    lines: list[str] = []
    for reader in range(READERS):
        own = [versions[(n + reader) % len(CRITICAL)] for n, versions in enumerate(items)]
        script = list(enumerate([*practice, *own, *fillers], start=1))
        start = len(practice)
        shuffled = [script[start + n] for n in random.permutation(len(script) - start)]
        lines += _session(reader, script[:start] + shuffled, random)
    with atomic(Path(path)) as temporary:
        temporary.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _log_times(words: list[str], random: np.random.Generator) -> np.ndarray:
    times = _MEAN_LOG_TIME + _PER_LETTER * np.array([len(word) - 5 for word in words])
    times[-1] += _AT_THE_END
    return times + random.normal(0, _SD["item"]) + random.normal(0, _SD["word"], len(words))


def _versions(number: int, line: str, random: np.random.Generator) -> list[_Trial]:
    """An item in each condition. A word is equally hard in all that have it."""
    subject, verb, noun, phrase, rest = line.split("|")
    words = f"The {subject} {verb} that the {noun} {phrase} {rest}.".split()
    times, slope = _log_times(words, random), random.normal(0, _SD["slope"])
    versions = []
    for condition in CRITICAL:
        absent = [3] * condition.startswith("amb") + [6, 7, 8] * condition.endswith("short")
        shown = [n for n in range(len(words)) if n not in absent]
        own = [words[n] for n in shown]
        versions.append(_Trial("experimental", str(number), condition, own, times[shown], slope))
    return versions


def _others(label: str, sentences: str, random: np.random.Generator) -> list[_Trial]:
    return [
        _Trial(label, f"{label[0]}{number}", label, words, _log_times(words, random))
        for number, words in enumerate(map(str.split, sentences.split("\n")), start=1)
    ]


def _effects(trial: _Trial, slope: float) -> np.ndarray:
    """What the condition adds to each word's log time, for a reader with this `slope`."""
    added = np.zeros(len(trial.words))
    if trial.condition in CRITICAL:
        ambiguity = 0.5 if trial.condition.startswith("amb") else -0.5
        length = 0.5 if trial.condition.endswith("long") else -0.5
        for region, effect in EFFECTS.items():
            added[CRITICAL[trial.condition] - 1 + region] = (
                (effect["ambiguity"] + slope + trial.slope) * ambiguity
                + effect["length"] * length
                + effect["ambiguity:length"] * ambiguity * length
            )
    return added


def _session(
    reader: int, trials: list[tuple[int, _Trial]], random: np.random.Generator
) -> Iterator[str]:
    """One reader's lines. The first two readers share a computer."""
    sent = _FIRST_SECOND + 3600 * reader
    address = np.random.default_rng(max(reader, 1)).bytes(16).hex()
    code, clock, attentive = f"SIMULATED{reader + 1:03}", (sent - 900) * 1000, reader != INATTENTIVE
    speed = random.normal(0, _SD["reader"]) if attentive else -0.7
    slope = random.normal(0, _SD["slope"])

    def line(number: int, label: str, *fields: object) -> str:
        cells = (sent, address, "PennController", number, 0, label, "NULL", *fields)
        return ",".join(str(cell).replace(",", "%2C") for cell in cells)

    yield from ("#", "# Results on a simulated day", "# USER AGENT: Simulated browser")
    yield from (f"# Design number was non-random = {reader}", "#")
    yield "# Columns below this comment are as follows:"
    yield from _comments([*_HEADINGS, "Comments"], 1)
    for name, value in {"code": code, "age": 19 + reader % 9}.items():
        yield line(0, "form", "TextInput", name, "Final", value, clock, "NULL")
    for count, (number, trial) in enumerate(trials):
        logged = (code, "ABCD"[reader % len(CRITICAL)], trial.item, trial.condition)
        noise = random.normal(0, _SD["residual"], len(trial.words))
        times = np.rint(
            np.exp(trial.log_times + speed + attentive * _effects(trial, slope) + noise)
        )
        head, after = (number, trial.label), len(_HEADINGS) + len(_LOGGED) + 1
        yield from _comments([*_LOGGED, "Comments"], len(_HEADINGS) + 1)
        yield line(*head, "PennController", number, "_Trial_", "Start", clock, *logged, "NULL")
        clock += int(times.sum())
        yield from _comments([*_OF_WORDS, "Comments"], after)
        for position, (word, time) in enumerate(zip(trial.words, times, strict=True), start=1):
            event = ("Controller-DashedSentence", "DashedSentence", position, word, clock)
            yield line(*head, *event, *logged, int(time), "false", " ".join(trial.words), "NULL")
        right = random.random() < 0.94 if attentive else count % 2 == 0
        asked = random.choice(trial.words[1:-1]).strip(",") if number % 2 else "garage"
        answer = "Yes" if right == bool(number % 2) else "No"
        time = int(random.lognormal(7.3, 0.3))
        clock += time
        asking = ("Controller-Question", "Question", f"Did you see '{asked}'?", answer, clock)
        yield from _comments([*_OF_QUESTIONS, "Comments"], after)
        yield line(*head, *asking, *logged, int(right), time, "NULL")
        yield from _comments(["Comments"], after)
        yield line(*head, "PennController", number, "_Trial_", "End", clock, *logged, "NULL")


def _comments(headings: list[str], first: int) -> list[str]:
    return [f"# {number}. {heading}." for number, heading in enumerate(headings, start=first)]
