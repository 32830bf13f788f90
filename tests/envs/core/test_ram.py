import psutil
import pytest

from touchline.envs.core.support import ram

V2, V1 = "cgroup2 cgroup2 rw", "cgroup cgroup rw,cpu,memory"
NO_V1_LIMIT = 9223372036854771712


@pytest.mark.parametrize(
    ("groups", "root", "source", "limits", "expected"),
    [
        ("0::/job/task", "/", V2, {"job/task": "max", "job": 500, "other": 1}, 500),
        ("0::/job/task", "/", V2, {"job/task": 400, "job": 500, "job/task/below": 1}, 400),
        ("0::/", "/", V2, {"": 300}, 300),
        ("4:cpu,memory:/a/b\n3:pids:/c\n0::/c", "/", V1, {"a/b": NO_V1_LIMIT, "a": 9, "c": 1}, 9),
        ("4:memory:/docker/id/task", "/docker/id", V1, {"": 800, "task": 700}, 700),
        ("4:memory:/elsewhere", "/docker/id", V1, {"": 800}, None),
        ("0::/job", "/", V2, {"job": "max"}, None),
    ],
)
def test_the_limit_is_the_least_of_its_own_cgroup_and_those_above(
    tmp_path, monkeypatch, groups, root, source, limits, expected
):
    (tmp_path / "cgroup").write_text(f"{groups}\n")
    (tmp_path / "mountinfo").write_text(
        f"1 0 8:1 / / rw - ext4 disk rw\n2 1 0:9 {root} {tmp_path}/c\\040g rw shared:4 - {source}\n"
    )
    name = "memory.max" if source == V2 else "memory.limit_in_bytes"
    for group, limit in limits.items():
        (tmp_path / "c g" / group).mkdir(parents=True, exist_ok=True)
        (tmp_path / "c g" / group / name).write_text(f"{limit}\n")
    monkeypatch.setattr(ram, "_PROCESS", tmp_path)
    assert ram.memory_limit.__wrapped__() == (expected or psutil.virtual_memory().total)


def test_without_cgroups_it_is_the_machines_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(ram, "_PROCESS", tmp_path)
    assert ram.memory_limit.__wrapped__() == psutil.virtual_memory().total
