"""The lines that end a command: the device, each step and its time, and what the tests checked."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

# Above these limits, the summary would be as hard to read as ctest's own output.
_MOST_TESTS = 10
_MOST_OUTPUT_LINES = 12

_OUTCOMES = {"run": "passed", "fail": "failed", "notrun": "skipped", "disabled": "disabled"}


@dataclass(frozen=True)
class TestResult:
    name: str
    outcome: str
    output: list[str]


def read_junit(path: Path) -> list[TestResult]:
    """Return the results in a file that `ctest --output-junit` wrote."""
    results = []
    for case in ElementTree.parse(path).iter("testcase"):
        outcome = _OUTCOMES[case.attrib["status"]]
        # ctest also marks a test that could not start as skipped, but counts it as a failure.
        skipped = case.find("skipped")
        if skipped is not None and not skipped.get("message", "").startswith("SKIP_"):
            outcome = "failed"
        lines = [line for line in case.findtext("system-out", "").splitlines() if line.strip()]
        results.append(TestResult(case.attrib["name"], outcome, lines))
    return results


@dataclass
class Summary:
    seconds: dict[str, float] = field(default_factory=dict)  # By step, in the order that they ran.
    tests: list[TestResult] = field(default_factory=list)

    def text(self, device: str, prefix: str) -> str:
        counts = Counter(test.outcome for test in self.tests)
        details = {
            "install": f"into {prefix}",
            "test": ", ".join(f"{count} {outcome}" for outcome, count in counts.items()),
        }
        rows = {"device": device} if device else {}
        for step, seconds in self.seconds.items():
            rows[step] = f"{seconds:5.1f} s  {details.get(step, '')}".rstrip()
        table = [f"  {name.capitalize():<10}{text}" for name, text in rows.items()]
        return "\n".join(["", "Summary", *table, *self._test_lines()])

    def _test_lines(self) -> list[str]:
        shown = self.tests
        if len(shown) > _MOST_TESTS:
            shown = [test for test in shown if test.outcome == "failed"][:_MOST_TESTS]
        with_output = sum(len(test.output) for test in shown) <= _MOST_OUTPUT_LINES
        lines = []
        for test in shown:
            lines.append(f"    {test.name}: {test.outcome}")
            if with_output:
                lines += [f"      {line}" for line in test.output]
        return lines
