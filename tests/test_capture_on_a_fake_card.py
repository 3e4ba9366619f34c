"""CUDA's capture library without a card: what it saves, and that it leaves the program as it was."""

import json
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from conftest import PROGRAM, ROOT

DATA = ROOT / "tests/data/capture"
FAKES = PROGRAM.with_name("fakes") / "for_programs"
START = "from fake_host import *\nvalues = np.linspace(1, 2, 4096, dtype=np.float32)\n"
VALUES = np.linspace(1, 2, 4096, dtype=np.float32)
MB = 1 << 20


@pytest.fixture(scope="session")
def cubin(tmp_path_factory):
    if not FAKES.exists() or not shutil.which("nvcc"):
        pytest.skip("no nvcc or CUPTI")
    path = tmp_path_factory.mktemp("faked") / "faked.cubin"
    subprocess.run(["nvcc", "-arch=sm_90", "-cubin", DATA / "faked.cu", "-o", path], check=True)
    return path


class Card:
    def __init__(self, warpsweep, cubin, fakes=FAKES):
        self.warpsweep = warpsweep
        # Out of sight of the project's own frames, as an installed package is.
        packages = warpsweep.folder / "site-packages"
        packages.mkdir()
        shutil.copy(DATA / "fake_host.py", packages)
        self.command = ["env", f"LD_LIBRARY_PATH={fakes}", f"PYTHONPATH={packages}", f"FAKED_CUBIN={cubin}"]
        self.command += [sys.executable, "-B", warpsweep.folder / "app.py"]

    def capture(self, body, *flags):
        self.warpsweep.write("app.py", START + textwrap.dedent(body))
        done = self.warpsweep("capture", "--out", "saved", "--json", *flags, "--", *self.command)
        assert done.returncode == 0, done.stderr
        self.kernels = {kernel["name"]: kernel for kernel in json.loads(done.stdout)["kernels"]}
        return self.kernels

    def config(self, name):
        assert self.kernels[name]["config"], self.kernels[name]["message"]
        return json.loads((self.warpsweep.folder / self.kernels[name]["config"]).read_text())

    def arguments(self, name):
        return {argument["name"]: argument for argument in self.config(name)["arguments"]}

    def data(self, path, dtype=np.float32):
        return np.fromfile(self.warpsweep.folder / "saved" / path, dtype)

    def extents(self, name):
        sizes = {"u8": 1, "bf16": 2, "f32": 4, "u32": 4, "f64": 8}
        placed = [each for each in self.config(name)["arguments"] if "address" in each]
        return sorted((int(each["address"], 16), each["count"] * sizes[each["type"]]) for each in placed)

    def holds(self, name, address, size):
        inside = [min(start + count, address + size) - max(start, address) for start, count in self.extents(name)]
        return sum(max(count, 0) for count in inside) == size

    def address_of(self, name, argument):
        return int(self.arguments(name)[argument]["address"], 16)


@pytest.fixture
def card(warpsweep, cubin):
    return Card(warpsweep, cubin)


@pytest.mark.parametrize("free_bytes", ["8000000000", "0"])
def test_a_launch_is_timed_placed_and_saved_whether_or_not_the_card_has_room(card, free_bytes):
    card.warpsweep.environment["FAKE_FREE_BYTES"] = free_bytes
    body = """
        many = np.tile(values, 64)
        out, source = upload(many), upload(many)
        assert scale(8192, 2048, out, source, many.size) != 0  # The driver refuses it.
        for _ in range(3): scale(8192, 32, out, source, many.size)
        assert np.allclose(at(out, many.size), 7 * many)
    """
    kernel = card.capture(body)["scale"]
    assert (kernel["launches"], kernel["total_us"], kernel["work_group"]) == (3, pytest.approx(3 * 91.92), "32")
    assert (kernel["site"]["file"], kernel["site"]["line"]) == (str(card.warpsweep.folder / "app.py"), 7)
    assert (card.data("scale/arg0.before") == np.tile(VALUES, 64)).all()
    assert (card.data("scale/arg0.after") == 3 * np.tile(VALUES, 64)).all()


def test_of_a_pool_only_what_the_launch_can_have_touched_is_saved(card):
    body = """
        pool = allocate(100 << 30)
        for start in (30 << 30, 70 << 30):
            at(pool + start - (8 << 20), 32 << 20)[:] = 5
        scale(128, 32, upload(values, pool + (30 << 30)), upload(values, pool + (70 << 30)), 4096)
    """
    card.capture(body, "--max-bytes", 256 * MB)
    assert 2 * VALUES.nbytes < sum(size for _, size in card.extents("scale")) < 40 * MB
    assert (card.data("scale/arg0.after") == 3 * VALUES).all()
    assert card.arguments("scale")["arg0"]["type"] == "f32"


def test_an_array_that_was_copied_into_a_pool_is_saved_whole(card):
    body = """
        pool = allocate(100 << 30)
        table = upload(np.ones(12 << 20, np.float32), pool + (50 << 30))
        scale(128, 32, pool + (10 << 30), table + (24 << 20), 4096)
    """
    card.capture(body, "--max-bytes", 256 * MB)
    assert card.holds("scale", card.address_of("scale", "arg1") - 24 * MB, 48 * MB)


@pytest.mark.parametrize(("step", "is_restarted"), [(2**-23, True), (2**-10, False)])
def test_an_output_that_changed_only_by_rounding_starts_from_other_values(card, step, is_restarted):
    card.capture(f"scale(128, 32, upload(values), upload(values * np.float32({step})), 4096)")
    assert ("random" in card.arguments("scale")["arg0"]["fill"]) == is_restarted


def test_a_pointer_in_a_pool_is_followed(card):
    body = """
        pool = allocate(100 << 30)
        far = upload(values, pool + (90 << 30))
        follow(1, 64, pool, upload(np.array([far], np.uint64), pool + (10 << 30)))
    """
    card.capture(body, "--max-bytes", 256 * MB)
    assert card.holds("follow", card.address_of("follow", "arg0") + (90 << 30), VALUES.nbytes)


def test_an_array_that_is_too_large_is_refused_and_not_cut_short(card):
    body = """
        n = 24 << 20
        scale(n // 256, 256, allocate(4 * n), upload(np.ones(n, np.float32)), n)
    """
    assert "do not fit in --max-bytes" in card.capture(body, "--max-bytes", 64 * MB)["scale"]["message"]


def test_pinned_memory_stays_on_the_host(card):
    card.capture("scale(128, 32, pinned(values.nbytes), upload(values), 4096)")
    spaces = [argument.get("space") for argument in card.config("scale")["arguments"]]
    assert spaces == ["pinned", None, None]
    assert (card.data("scale/arg0.after") == 2 * VALUES).all()


def test_textures_keep_their_handles_and_reach_only_kernels_that_use_them(card):
    body = """
        call("cuArrayDestroy", c_uint64(texture(values)[1]))
        table, canvas, out = texture(values)[0], texture(values, is_surface=True)[0], allocate(256)
        look_up(1, 64, out, table)
        paint(1, 64, canvas)
        scale(1, 64, out, upload(values), 2)
    """
    card.capture(body)
    assert card.config("look_up")["texture_objects"] == [
        {"handle": 2, "array": "array0", "reading": [0, 0, 0, 1]},
        {"handle": 3, "surface": True, "array": "array1"},
    ]
    assert card.arguments("look_up")["array0"]["native"]["extent"] == [4096, 0, 0]
    assert (card.data("look_up/array0.before") == VALUES).all()
    assert (card.data("paint/array1.after") == np.r_[np.ones(64), VALUES[64:]]).all()
    assert "texture_objects" not in card.config("scale")


def test_the_heap_moves_with_the_pointers_to_it(card):
    card.capture("place = allocate(8)\ncreate(1, 1, place)\nfollow(1, 64, allocate(256), place)")
    [pointer] = card.data("follow/arg1.before", np.uint64)
    assert card.data("follow/heap.before")[(int(pointer) - card.address_of("follow", "heap")) // 4] == 3


def test_nothing_waits_behind_a_kernel_that_waits_for_the_host(card):
    body = """
        out, source, flag = upload(values), upload(values), pinned(4)
        for _ in range(2):
            wait_for_host(1, 1, flag)
            scale(128, 32, out, source, 4096)
            driver.fakeStick(0)
        follow(1, 64, out, upload(np.array([source], np.uint64)))
    """
    kernels = card.capture(body)
    assert ("waits for the host" in kernels["wait_for_host"]["message"], kernels["wait_for_host"]["total_us"]) == (
        True,
        0,
    )
    assert "comes after a kernel that may wait" in kernels["scale"]["message"]
    assert (kernels["scale"]["launches"], kernels["follow"]["message"]) == (2, None)


@pytest.mark.parametrize(("pinned_bytes", "delay_ns", "total_us"), [(4, 8e6, 0), (4096, 0, 0), (4096, 8e6, 8010.01)])
def test_a_slow_kernels_time_counts_only_if_it_has_data(card, pinned_bytes, delay_ns, total_us):
    body = f"""
        driver.fakeDelay(c_uint64({delay_ns:.0f}))
        wait_for_host(1, 1, pinned({pinned_bytes}))
        driver.fakeStick(0)
    """
    assert card.capture(body)["wait_for_host"]["total_us"] == pytest.approx(total_us)


@pytest.mark.parametrize("flags", [["--kernel=follow"], ["--launch=2"], []])
def test_an_array_that_an_unsaved_kernel_wrote_into_a_pool_is_saved_whole(card, flags):
    body = """
        pool, n = allocate(100 << 30), 24 << 20
        scale(n // 1024, 1024, pool + (50 << 30), upload(np.ones(n, np.float32)), n)
        place = upload(np.array([pool + (50 << 30)], np.uint64))
        for out in (pool, pool + 4096): follow(1, 64, out, place)
    """
    card.warpsweep.environment["FAKE_FREE_BYTES"] = "8000000000"
    card.capture(body, "--max-bytes", 1024 * MB, *flags)
    assert card.holds("follow", card.address_of("follow", "arg0") + (50 << 30), 95 * MB)


def test_a_graph_is_saved_and_then_runs_once_from_its_own_data(card):
    body = """
        pool, graph = allocate(600 << 20), c_void_p(made("cuGraphCreate", 0))
        first, second = upload(values, pool + (1 << 20)), pool + (400 << 20)
        scale.add_to(graph, 128, 32, second, first, 4096)
        scale.add_to(graph, 128, 32, pool + (500 << 20), second, 4096)
        follow.add_to(graph, 1, 64, first, upload(np.array([second], np.uint64)))
        call("cuGraphLaunch", c_void_p(made("cuGraphInstantiateWithFlags", graph, c_uint64(0))), None)
        assert (at(second, 4096) == 2 * values).all() and (at(pool + (500 << 20), 4096) == 4 * values).all()
    """
    kernels = card.capture(body, "--max-bytes", 256 * MB)
    assert (kernels["scale"]["launches"], kernels["follow"]["site"]["line"]) == (2, 8)
    assert (card.data("follow/arg0.after")[:64] == 2).all()


def test_a_graph_that_takes_pinned_memory_is_left_alone(card):
    body = """
        flags, graph = pinned(values.nbytes), c_void_p(made("cuGraphCreate", 0))
        scale.add_to(graph, 128, 32, flags, upload(values), 4096)
        call("cuGraphLaunch", c_void_p(made("cuGraphInstantiateWithFlags", graph, c_uint64(0))), None)
        assert len(shapes) == 1
        follow(1, 64, upload(values), upload(np.array([upload(values)], np.uint64)))
    """
    assert "may wait for the host" in card.capture(body)["scale"]["message"]


def test_a_pointer_that_an_earlier_node_of_a_graph_wrote_is_undone_too(card):
    body = """
        @Kernel
        def put(_threads, table, half):
            at(table, 1, np.uint64)[0] = 2 * half
        @Kernel
        def count(threads, table):
            at(int(at(table, 1, np.uint64)[0]), threads)[:] += 1
        out, table, graph = allocate(256), allocate(8), c_void_p(made("cuGraphCreate", 0))
        put.add_to(graph, 1, 1, table, out // 2)
        count.add_to(graph, 1, 64, table)
        call("cuGraphLaunch", c_void_p(made("cuGraphInstantiateWithFlags", graph, c_uint64(0))), None)
        assert (at(out, 64) == 1).all()
    """
    assert card.capture(body)["count"]["config"]


def test_finding_a_launchs_line_runs_no_destructor(card):
    body = """
        import gc
        class Array:
            def __init__(self): self.address, self.cycle = allocate(64), self
            def __del__(self): driver.cuMemFree_v2(c_uint64(self.address))
        def deep(n): return deep(n - 1) if n else scale(128, 32, out, source, 4096)
        out, source, kept = upload(values), upload(values), []
        gc.collect(), Array()
        while gc.get_count()[0] < gc.get_threshold()[0] - 35: kept.append([])
        deep(30)
    """
    assert card.capture(body)["scale"]["site"]["line"] == 8


def test_apply_checks_a_new_shape_on_copies_and_then_launches_it(card):
    body = """
        out, source = pinned(values.nbytes), upload(values)
        for _ in range(3): scale(128, 32, out, source, 4096)
        assert (at(out, 4096) == 6 * values).all()
        print(shapes[0], shapes[-1])
    """
    found = card.capture(body)["scale"]
    tuning = json.loads((ROOT / "tests/data/version_1/tuned/tuning.json").read_text())
    kernel = next(each for each in tuning["kernels"] if each["edits"])
    orders = kernel["edits"][0]["orders"]
    orders.update(classes=[], is_portable=True, pure_outputs=[])
    orders["candidates"][0]["work_group"] = [256, 1, 1]
    kernel["id"] = found["id"]
    card.warpsweep.write("saved/tuning.json", tuning)
    done = card.warpsweep("apply", "saved", "--", *card.command)
    assert (done.returncode, done.stdout, "changed 3 of 3" in done.stderr) == (0, "32 256\n", True), done.stderr


@pytest.mark.parametrize(
    ("binary", "changed", "note"),
    [("scale/kernel.cubin", 3, None), ("gone.cubin", 0, "cannot be loaded"), (None, 0, "need their edit")],
)
def test_apply_swaps_in_a_kernel_with_other_launch_bounds_where_it_can(card, binary, changed, note):
    body = """
        out, source = upload(0 * values), upload(values)
        for _ in range(3): scale(128, 32, out, source, 4096)
        assert (at(out, 4096) == 6 * values).all()
    """
    found = card.capture(body)["scale"]
    tuning = json.loads((ROOT / "tests/data/version_1/tuned/tuning.json").read_text())
    kernel = next(each for each in tuning["kernels"] if each["edits"])
    orders = kernel["edits"][0]["orders"]
    settled = {"geometry": found["classes"][0]["geometry"], "is_settled": True, "is_changed": True}
    orders.update(classes=[orders["classes"][0] | settled], pure_outputs=[])
    bounds = {"threads": 32, "groups": 32, "max_registers": 64, "binary": binary}
    orders["candidates"][0].update(work_group=[32, 1, 1], bounds=bounds)
    kernel["id"] = found["id"]
    card.warpsweep.write("saved/tuning.json", tuning)
    done = card.warpsweep("apply", "saved", "--json", "--", *card.command)
    assert done.returncode == 0, done.stderr
    applied = json.loads(done.stdout)
    # On this card, code from a file takes half the time.
    assert (applied["changed_launches"], applied["after_us"]) == (changed, pytest.approx(11.28 * (3 - changed / 2)))
    assert any(note in each for each in applied["notes"]) if note else applied["notes"] == []


def test_a_driver_for_cuda_12_0_gets_its_own_cupti_and_the_same_capture(warpsweep, cubin):
    card = Card(warpsweep, cubin, FAKES / "driver_525")
    body = """
        out, graph = upload(values), c_void_p(made("cuGraphCreate", 0))
        scale(128, 32, out, upload(values), 4096)
        follow.add_to(graph, 1, 64, allocate(256), upload(np.array([out], np.uint64)))
        call("cuGraphLaunch", c_void_p(made("cuGraphInstantiateWithFlags", graph, c_uint64(0))), None)
    """
    card.capture(body)
    assert len(card.arguments("scale")) == 3
    assert (card.data("scale/arg0.after") == 3 * VALUES).all()
    assert (card.data("follow/arg0.after")[:64] == 3 * VALUES[0]).all()


def test_cupti_is_found_in_any_folder_that_has_the_version_for_the_driver(warpsweep, cubin):
    old = FAKES / "driver_525"
    folders = {
        "driver": old / "libcuda.so.1",
        "toolkit/lib64": FAKES / "libcupti.so.13",
        "wheel": old / "libcupti.so.12",
    }
    for folder, library in folders.items():
        warpsweep.write(f"{folder}/{library.name}", library.read_bytes())
    (warpsweep.folder / "toolkit/lib64/libcupti.so").symlink_to("libcupti.so.13")
    warpsweep.environment["CUDA_HOME"] = str(warpsweep.folder / "toolkit")
    warpsweep.environment["WARPSWEEP_CUDA_LIBRARIES"] = f"/nowhere:{warpsweep.folder}/wheel"
    card = Card(warpsweep, cubin, warpsweep.folder / "driver")
    body = """
        scale(128, 32, upload(values), upload(values), 4096)
        assert "/wheel/libcupti.so.12" in open("/proc/self/maps").read()
    """
    assert card.capture(body)["scale"]["launches"] == 1


def test_a_launch_that_a_newer_call_records_into_a_graph_is_no_launch(card):
    body = """
        out, source = upload(values), upload(values)
        driver.fakeRecord(1)
        scale(128, 32, out, source, 4096)
        driver.fakeRecord(0)
        scale(128, 32, out, source, 4096)
    """
    assert card.capture(body)["scale"]["launches"] == 1
    assert (card.data("scale/arg0.after") == 3 * VALUES).all()


def test_a_driver_that_keeps_tracing_for_root_gets_the_cure(card):
    card.warpsweep.environment["FAKE_KEPT_FOR_ROOT"] = "1"
    card.warpsweep.write("app.py", START)
    done = card.warpsweep("capture", "--out", "saved", "--", *card.command)
    assert (done.returncode, "On Jetson, run as root" in done.stderr) == (0, True)
