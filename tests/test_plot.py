"""`plot` on made-up results. Figures are asked for as SVG, whose text can be read back."""

import json
import re
import time
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from plot_samples import DEVICE, five_rows, many_rows, probe, results, row

pytest.importorskip("matplotlib")
pytest.importorskip("pandas")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def plot(warpsweep, *documents, options=()):
    """The words of each kind of figure, and the page."""
    paths = [warpsweep.write(f"{index}.json", document).name for index, document in enumerate(documents)]
    done = warpsweep("plot", *paths, "--format", "svg", "--json", *options)
    assert (done.returncode, done.stderr) == (0, "")
    written, words = json.loads(done.stdout), {}
    for figure in written["figures"]:
        texts = ElementTree.parse(warpsweep.folder / figure["path"]).iterfind(".//{*}text")
        words.setdefault(figure["kind"], []).extend(text.text for text in texts)
    return words, Page(warpsweep.folder / written["report"])


def test_five_rows_show_values_ties_and_failures(warpsweep):
    words, page = plot(warpsweep, results(five_rows()))
    assert list(words) == ["variants", "importance"]
    marks = {"250", "498 ☆ tied", "500 ★ fastest", "× wrong_result (shared memory)", "× skipped (global memory)"}
    assert {*marks, "throughput (GB/s), higher is better"} <= set(words["variants"])
    assert {"It wins for a made-up reason.", "element 7 differs", "1.600 to 2.500"} <= set(page.texts)
    assert "img" in page.tags
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_five_thousand_rows_are_summed_up_and_all_listed(warpsweep):
    words, page = plot(warpsweep, results(many_rows()), options=["--time"])
    assert list(words) == ["ranking", "heatmap", "importance"]
    summary = "× Without a time: 880 skipped, 200 compile_error"
    assert {"64x4 shared tile=3", "2.00 ★ fastest", summary} <= set(words["ranking"])
    assert {"work-group X (threads)", "shared memory, best over the other axes"} <= set(words["heatmap"])
    assert page.tags.count("tr") > 5000


def test_sizes_make_lines_and_a_probe_adds_its_ceilings(warpsweep):
    def sweep(study, device):
        rows = [row(32, n / 8, study=study, problem={"n": n}, flops=1e6, gflop_per_s=8e3 / n) for n in (64, 512, 4096)]
        return results([*rows, row(32, study=study, problem={"n": 8192}, status="timeout")], device)

    words, _ = plot(warpsweep, sweep("here", DEVICE), sweep("elsewhere", {**DEVICE, "name": "Other card"}), probe())
    assert {"n", "512", "a row failed or was skipped"} <= set(words["sizes"])
    assert {"20.0 ns", "130 ns", "300 ns", "4 MiB"} <= set(words["latency"])
    assert {"DRAM, 2000 GB/s", "fp32, 50000 GFLOP/s", "here"} <= set(words["roofline"])
    assert "elsewhere" not in words["roofline"]


def test_cards_stand_side_by_side_but_not_with_times_of_different_problems(warpsweep):
    def sweep(name, time_us, n):
        rows = [row(32, time_us), row(32, time_us, study="bare", problem={"n": n}, bytes=None, gb_per_s=None)]
        return results(rows, {**DEVICE, "name": name})

    words, _ = plot(warpsweep, sweep("One", 4.0, 10), sweep("Two", 8.0, 20))
    assert {"One (cuda:0)", "Two (cuda:0)", "250", "125", "blur n=64"} <= set(words["cards"])
    assert not any("bare" in text for text in words["cards"])


def test_a_figure_of_several_devices_says_which_is_the_cpu(warpsweep):
    cpu = {**DEVICE, "name": "Two", "is_gpu": False}
    words, _ = plot(warpsweep, results([row(32, 4.0)]), results([row(32, 8.0)], cpu))
    assert any(text.endswith("CPU timings: Two (cuda:0)") for text in words["cards"])


def test_an_occupancy_curve_is_drawn_only_where_the_model_gives_the_rows_own_figure(warpsweep):
    def rows(study, occupancy):
        usage = {"study": study, "registers": 40, "shared_bytes": 0}
        return [row(128, 2.0, occupancy=occupancy, **usage), row(32, 4.0, occupancy=0.5, **usage)]

    words, _ = plot(warpsweep, results(rows("modelled", 0.75) + rows("limited-otherwise", 0.25)))
    assert words["occupancy"].count("speed, global memory") == 2
    assert sum(text.startswith("occupancy of 128") for text in words["occupancy"]) == 1
    assert {"modelled n=64", "limited-otherwise n=64"} <= set(words["overview"])


def test_users_text_stays_text(warpsweep):
    name = "../<script>$\\nope$ & Ж\x1b"
    rows = [row(32, 2.0, study=name, problem={"<b>": kind}) for kind in ("$a$", "_b")]
    rows.append(row(64, study=name, problem={"<b>": "_b"}, status="fault", message="</pre><script>"))
    device = {**DEVICE, "name": '_"><script>'}
    words, page = plot(warpsweep, results(rows, device), probe(device), options=["--out", "a b/$c"])
    assert "../<script>$\\nope$ & Ж\\x1b <b>=$a$" in words["variants"]
    assert "<b>=$a$, work-group 32" in words["problems"]
    assert "<b>=$a$" in words["choice"]
    assert '_"><script> (cuda:0)' in words["latency"]
    assert "</pre><script>" in page.texts
    assert not {"script", "b"} & set(page.tags)
    names = [path.name for path in (warpsweep.folder / "a b/$c").iterdir()]
    assert len(names) == 7
    assert all(re.fullmatch(r"\w[\w-]*\.(svg|html)", name) for name in names)


def test_an_unfinished_run_is_drawn_from_its_journal(warpsweep, cpu):
    endless_at_128 = "for (volatile int j = n == 128; j;) {}\n  out[i] = in[i];"
    study = warpsweep.study(endless_at_128, problem={"n": [64, 128]})
    journal = warpsweep.folder / "r/journal.jsonl"
    with warpsweep.start("run", study, "--device", cpu, "--out", "r", "--no-explain", "--final-time", "0") as run:
        while run.poll() is None and not (journal.exists() and '"median_us"' in journal.read_text()):
            time.sleep(0.05)
        run.kill()
    written = warpsweep.json("plot", "r", "--format", "pdf")
    assert (warpsweep.folder / written["figures"][0]["path"]).read_bytes().startswith(b"%PDF")
    assert any("not complete" in text for text in Page(warpsweep.folder / "r/report.html").texts)


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        ("{", [], "damaged"),
        ({"format": "other"}, [], "not a warpsweep result"),
        (results([]), [], "no rows"),
        ({**probe(), "latency": [{"bytes": "many"}]}, [], "damaged"),
        (results(five_rows()), ["absent"], "absent"),
        (results(five_rows()), ["--format", "gif"], "gif"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(warpsweep, content, options, complaint):
    done = warpsweep("plot", warpsweep.write("bad.json", content), *options, "--json")
    assert done.returncode == 2
    assert complaint in json.loads(done.stdout)["error"]
    assert [path.name for path in warpsweep.folder.iterdir()] == ["bad.json"]


def test_missing_libraries_are_named(warpsweep):
    warpsweep.write("hiding/matplotlib.py", "raise ImportError('No module named matplotlib')")
    warpsweep.environment["PYTHONPATH"] = str(warpsweep.folder / "hiding")
    done = warpsweep("plot", warpsweep.write("r.json", results(five_rows())))
    assert done.returncode == 3
    assert "apt install python3-matplotlib python3-pandas" in done.stderr


def test_a_folder_that_cannot_be_made_is_an_output_error(warpsweep):
    done = warpsweep("plot", warpsweep.write("r.json", results(five_rows())), "--out", "r.json/figures")
    assert done.returncode == 3
    assert "cannot make the folder r.json/figures" in done.stderr
