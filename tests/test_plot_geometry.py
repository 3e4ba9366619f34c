"""Marks stand where their numbers say. These read matplotlib's own objects, which a saved figure no longer has."""

from collections import defaultdict

import pytest
from plot_samples import five_rows, probe, results, row

pytest.importorskip("matplotlib")
pytest.importorskip("pandas")

from warpsweep.plots.bar_charts import variants_chart
from warpsweep.plots.ceilings import roofline_chart
from warpsweep.plots.heat_map import heat_map
from warpsweep.plots.lines import sizes_chart
from warpsweep.plots.measures import BANDWIDTH, measure_for
from warpsweep.plots.reading import read_cards, read_profile


def contests(rows):
    whole_rows = [defaultdict(lambda: None, {"parameters": {}, "metrics": {}, **each}) for each in rows]
    return read_cards([results(whole_rows)])[0].contests


def test_bars_and_whiskers_of_a_rate():
    [axes] = variants_chart(contests(five_rows())[0], BANDWIDTH).figure.axes
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([250, 1000 / 2.01, 500])
    assert list(axes.lines[0].get_xdata()) == pytest.approx([1000 / 5.0, 1000 / 3.2])
    assert axes.get_xlim()[0] == 0


def test_rivals_that_do_unlike_work_are_shown_by_time():
    [contest] = contests([row(32, 2000.0), row(64, 3000.0, bytes=4e6)])
    measure = measure_for([contest], wants_time=False)
    assert (measure.unit, measure.value(contest.rows[0])) == ("ms", 2)
    assert measure.interval(contest.rows[0]) == pytest.approx((1.6, 2.5))


def test_a_heat_map_cell_holds_the_best_row_of_its_shape():
    shapes = [(x, y, tile) for x in (128, 8, 32) for y in (2, 1) for tile in (2, 1)]
    rows = [row(f"{x}x{y}", 1000 / (x + y) * tile, parameters={"tile": tile}) for x, y, tile in shapes]
    axes = heat_map(contests(rows)[0], BANDWIDTH).figure.axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["8", "32", "128"]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["1", "2"]
    assert axes.images[0].get_array().round().tolist() == [[9, 33, 129], [10, 34, 130]]
    assert [outline.get_xy() for outline in axes.patches if outline.get_linestyle() == "-"] == [(1.5, 0.5)]


def test_a_line_runs_in_order_of_size_and_breaks_at_a_failure():
    rows = [
        row(32, 4.0, problem={"n": 100}),
        row(32, problem={"n": 20}, status="fault"),
        row(32, 2.0, problem={"n": 3}),
    ]
    line = sizes_chart(contests(rows), "n", BANDWIDTH).figure.axes[0].lines[0]
    assert list(line.get_xdata()) == [3, 20, 100]
    assert list(line.get_ydata()) == pytest.approx([500, float("nan"), 250], nan_ok=True)


def test_the_roofline_has_its_ridge_and_the_winner_in_place():
    rows = [row(32, 4.0, flops=2e6, gflop_per_s=500), row(64, 2.0, flops=2e6, gflop_per_s=1000)]
    dram, *_, winners = roofline_chart(read_profile(probe()), contests(rows)).figure.axes[0].lines
    assert dram.get_xydata().tolist()[-1] == [25, 50000]
    assert winners.get_xydata().tolist() == [[2, 1000]]
