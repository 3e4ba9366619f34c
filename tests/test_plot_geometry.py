"""Marks stand where their numbers say. These read matplotlib's own objects, which a saved figure no longer has."""

from collections import defaultdict

import pytest
from plot_samples import five_rows, probe, results, row

pytest.importorskip("matplotlib")
pytest.importorskip("pandas")

from warpsweep.plots.bar_charts import variants_chart
from warpsweep.plots.ceilings import roofline_chart
from warpsweep.plots.decisions import gains_chart, importance_chart, single_choice_chart
from warpsweep.plots.evidence import energy_chart, limits_chart, progress_chart
from warpsweep.plots.heat_map import heat_map
from warpsweep.plots.lines import sizes_chart
from warpsweep.plots.measures import BANDWIDTH, measure_for
from warpsweep.plots.reading import read_cards, read_profile


def contests(rows, **fields):
    whole_rows = [defaultdict(lambda: None, {"parameters": {}, "metrics": {}, **each}) for each in rows]
    return read_cards([results(whole_rows, **fields)])[0].contests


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


def bars_of(chart):
    [axes] = chart.figure.axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    return dict(zip(names, (bar.get_width() for bar in axes.patches), strict=True))


def test_the_single_choice_has_the_least_worst_loss_and_runs_everywhere():
    times_us = {1: {32: 10.0, 64: 11.0, 128: 20.0, 256: 10.1}, 2: {32: 30.0, 64: 24.0, 128: 20.0}}
    chart = single_choice_chart(
        contests([row(shape, us, problem={"n": n}) for n, each in times_us.items() for shape, us in each.items()])
    )
    assert bars_of(chart) == pytest.approx({"n=1": 10, "n=2": 20})
    assert "single choice is 64" in chart.figure.texts[0].get_text()


def test_the_single_choice_also_runs_where_only_one_variant_does():
    rows = [row(32, 10.0, problem={"n": n}) for n in (1, 2)] + [row(64, 15.0, problem={"n": n}) for n in (1, 2, 3)]
    chart = single_choice_chart(contests([*rows, row(32, problem={"n": 3}, status="fault")]))
    assert bars_of(chart) == pytest.approx({"n=1": 50, "n=2": 50, "n=3": 0})


def test_an_axis_whose_other_values_fail_is_not_called_free():
    rows = [row(shape, us, parameters={"tile": 1}) for shape, us in [(32, 10.0), (64, 12.0)]]
    [contest] = contests([*rows, row(32, parameters={"tile": 2}, status="wrong_result")])
    assert "no row passes at 2" in [text.get_text().strip() for text in importance_chart(contest).figure.axes[0].texts]


def test_an_axis_matters_by_its_worst_value_with_the_others_tuned():
    times_us = {(32, 1): 10.0, (32, 2): 50.0, (64, 1): 30.0, (64, 2): 12.0, (128, 1): 15.0}
    [contest] = contests([row(shape, us, parameters={"tile": tile}) for (shape, tile), us in times_us.items()])
    assert bars_of(importance_chart(contest)) == pytest.approx({"work-group": 50, "tile": 20})


def test_a_baseline_that_is_tied_gains_nothing():
    rows = [row(32, 30.0, study="a", baseline=True, speedup=1), row(64, 10.0, study="a", speedup=3)]
    rows += [row(32, 10.05, study="b", baseline=True, speedup=1), row(64, 10.0, study="b", speedup=1.005)]
    assert bars_of(gains_chart(contests(rows, options={}))) == {"a n=64": 3, "b n=64": 1}


def test_limits_are_shares_of_the_rows_own_time():
    limits = [{"name": "bandwidth", "floor_us": 8}, {"name": "dispatch", "floor_us": 2}]
    [contest] = contests([row(32, 20.0, limits=limits), row(64, 10.0, limits=limits)])
    assert limits_chart(contest).figure.axes[0].images[0].get_array().tolist() == [[80, 20], [40, 10]]


def test_the_energy_front_holds_the_rows_that_none_beats_in_both():
    points = [(10.0, 5), (11.0, 6), (12.0, 3), (20.0, 4)]
    [contest] = contests([row(32 * joules, us, energy_j=joules) for us, joules in points])
    assert energy_chart(contest).figure.axes[0].lines[1].get_xydata().tolist() == [[10, 5], [12, 3]]


def test_a_search_shows_its_best_so_far():
    rows = [row(32 * at_s, us, measured_at_s=at_s) for at_s, us in [(3, 5.0), (1, 9.0), (2, 12.0)]]
    assert progress_chart(contests(rows, options={})[0]) is None
    [axes] = progress_chart(contests(rows, options={"budget": 3})[0]).figure.axes
    assert axes.lines[1].get_xydata().tolist() == [[1, 9], [2, 9], [3, 5]]
