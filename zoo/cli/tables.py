"""Scores as text tables."""

from typing import Any

from tabulate import tabulate


def table(rows: list[list[Any]], headers: list[str]) -> str:
    """Numbers get four decimals; strings such as `007` stay as they are."""
    cells = [[f"{cell:.4f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    return tabulate(cells, headers, disable_numparse=True)


def scores_table(scores: dict[str, Any], title: str) -> str:
    baseline, spread = scores.get("baseline"), scores.get("spread", {})
    rows = [
        [name, f"{value:.4f} ± {spread[name]:.4f}" if name in spread else value]
        for name, value in scores.items()
        if isinstance(value, float)
    ]
    headers = [title, "model"]
    if baseline is not None:
        rows = [[*row, baseline.get(row[0])] for row in rows]
        headers.append(
            f"majority ({baseline['label']})" if "label" in baseline else baseline.get("name", "baseline")
        )
    parts = [table(rows, headers)] if rows else []
    if "sets" in scores:
        columns = ["accuracy", "spearman", "coverage"]
        parts.append(
            table([[name, *map(row.get, columns)] for name, row in scores["sets"].items()], ["set", *columns])
        )
    for key, heading in (("per_class", "label"), ("per_aspect", "aspect"), ("by", "by")):
        if scores.get(key):
            columns = list(next(iter(scores[key].values())))
            parts.append(
                table(
                    [[name, *map(row.get, columns)] for name, row in scores[key].items()], [heading, *columns]
                )
            )
    if isinstance(scores.get("coverage"), list):
        rows = [[f"{row['threshold']:g}", row["coverage"], row["precision"]] for row in scores["coverage"]]
        parts.append(table(rows, ["confidence at least", "coverage", "precision"]))
    if "signatures" in scores:
        parts.append("\n".join(f"{name}: {signature}" for name, signature in scores["signatures"].items()))
    return "\n\n".join(parts)
