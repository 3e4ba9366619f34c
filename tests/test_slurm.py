"""scripts/slurm-sweep.sh with a stand-in for sbatch, and on a real Slurm (needs root, slurmctld, slurmd and munge)."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={home}/munge.socket,cred_expire=10
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=node Default=YES
"""


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


@pytest.fixture
def cluster(warpsweep):
    """Runs a command that knows the cluster, and returns its output."""
    if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged", "ss"])):
        pytest.skip("needs root, Slurm, munge and iproute2")
    host = socket.gethostname()
    if socket.gethostbyname(host) != "127.0.0.1":
        pytest.skip("Slurm listens on the host name's address, which is not 127.0.0.1")

    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        ports = free_ports()
        (home / "slurm.conf").write_text(SETTINGS.format(home=home, host=host.split(".")[0], ports=ports))
        environment = {**warpsweep.environment, "SLURM_CONF": str(home / "slurm.conf"), "WARPSWEEP": str(PROGRAM)}

        def command(*words):
            return subprocess.check_output(words, cwd=warpsweep.folder, env=environment, text=True, timeout=60).strip()

        def start(*words):
            stack.callback(stack.enter_context(subprocess.Popen(words, cwd=home, env=environment)).terminate)

        def cancel_jobs():
            command("scancel", "--partition=all")
            wait_until(lambda: not command("squeue", "--noheader"))

        command("mungekey", f"--keyfile={home}/munge.key")
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", f"--socket={home}/munge.socket", *files)
        wait_until((home / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        wait_until(lambda: command("sinfo", "--noheader", "--format=%T") == "idle")
        stack.callback(cancel_jobs)
        for port in ports:
            assert command("ss", "-Hltn", f"sport = :{port}").split()[3::5] == [f"127.0.0.1:{port}"]
        yield command


@pytest.mark.slow
def test_a_requeued_task_resumes_and_the_shards_are_merged_and_raced(warpsweep, cluster, cpu):
    body = "float x = in[i % n]; for (int j = 0; j < 3000; ++j) x = x * 0.5f + 1; if (i < n) out[i] = x;"
    warpsweep.study(body, problem={"n": [1000, 1001, 1002, 1003]}, work_group=[8, 16, 32, 64])
    run = ["study.json", "--device", cpu, "--no-explain", "--samples", "50", "--final-time", "0"]
    array, _ = cluster(ROOT / "scripts" / "slurm-sweep.sh", "2", "my sweep", "--time=10", "--", *run).split()

    folder = warpsweep.folder / "my sweep"
    journal = folder / "shard-0" / "journal.jsonl"
    wait_until(lambda: journal.exists() and '{"finished"' in journal.read_text())
    before = warpsweep.json("report", journal.parent)["rows"][:2]
    cluster("scontrol", "requeue", f"{array}_0")
    wait_until(lambda: cluster("squeue", "--noheader", f"--jobs={array}_0", "--format=%T") == "PENDING")
    assert journal.exists(), "the task ended before it was killed"
    wait_until(lambda: not cluster("squeue", "--noheader"))

    assert json.loads((folder / "shard-0" / "results.json").read_text())["rows"][:2] == before
    assert "REQUEUE" in (folder / "shard-0.log").read_text()
    merged = json.loads((folder / "merged" / "results.json").read_text())
    assert (merged["complete"], list(merged["shards"])) == (True, ["0/2", "1/2"])
    assert [(row["status"], row["verified"]) for row in merged["rows"]] == [("ok", "agreement")] * 16
    assert [(each["complete"], merged["rows"][each["best"]]["shard"]) for each in merged["verdicts"]] == [
        (True, None)
    ] * 4


# Runs the job at once, as the only task of its array.
SBATCH = """#!/bin/bash
while [[ $1 == --* ]]; do shift; done
SLURM_ARRAY_TASK_ID=0 SLURM_JOB_ID=7 "$@" >&2 && echo 7
"""


@pytest.mark.parametrize("config", [["-x.json"], ["--x.json"], ["--", "-x.json"]])
def test_names_that_begin_with_a_dash_reach_the_jobs(warpsweep, cpu, config):
    warpsweep.study("if (i < n) out[i] = in[i];").rename(warpsweep.folder / config[-1])
    sbatch = warpsweep.write("bin/sbatch", SBATCH)
    sbatch.chmod(0o755)
    environment = warpsweep.environment | {"PATH": f"{sbatch.parent}:{os.environ['PATH']}", "WARPSWEEP": str(PROGRAM)}
    command = [ROOT / "scripts/slurm-sweep.sh", "1", "-out", "--", "--device", cpu, "--no-explain", *config]
    subprocess.run(command, cwd=warpsweep.folder, env=environment, check=True)
    assert [row["status"] for row in warpsweep.json("report", "./-out/merged")["rows"]] == ["ok"]
