"""Draws docs/results.svg from the table in docs/results.md. Needs the bench extra."""

from pathlib import Path

from matplotlib import pyplot

PAGE = Path(__file__).parents[1] / "docs/results.md"
OURS, THEIRS = "#0b6e75", "#b4bcc2"


def benchmarks():
    found = {}
    for line in [line for line in PAGE.read_text(encoding="utf-8").splitlines() if line.startswith("| ")][1:]:
        name, system, split, score, _ = map(str.strip, line.split("|")[1:-1])
        found.setdefault(name or [*found][-1], []).append((f"{system} ({split})", float(score)))
    return found


def main():
    found = benchmarks()
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "clinscribe"})
    heights = [*map(len, found.values())]
    figure, panels = pyplot.subplots(len(found), figsize=(8, 6), height_ratios=heights, layout="constrained")
    for panel, (name, results) in zip(panels, found.items(), strict=True):
        systems, scores = zip(*results, strict=True)
        bars = panel.barh(systems, scores, color=[OURS if "clinscribe" in each else THEIRS for each in systems])
        panel.bar_label(bars, fmt="%.1f", padding=4)
        panel.set_title(name, loc="left", fontsize=11, fontweight="bold")
        panel.set(xlim=(0, 100), xticks=[], frame_on=False)
        panel.tick_params(length=0)
        panel.invert_yaxis()
    figure.savefig(PAGE.with_suffix(".svg"), metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


if __name__ == "__main__":
    main()
