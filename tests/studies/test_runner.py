import pytest

from benchmarks.studies.runner import grid, run_jobs


def test_an_interrupted_study_resumes_where_it_stopped(tmp_path):
    log, calls = tmp_path / "new" / "squares.jsonl", []

    def measure(x, stop):
        if x == stop and stop not in calls:
            calls.append(x)
            raise KeyboardInterrupt
        calls.append(x)
        return {"square": x * x}

    jobs = grid(x=range(4), stop=[2])
    with pytest.raises(KeyboardInterrupt):
        run_jobs(measure, jobs, log, processes=1)
    with log.open("a") as file:
        file.write('\n[{"x": 2, "st')
    for _ in range(2):
        assert run_jobs(measure, jobs, log, processes=1).square.tolist() == [0, 1, 4, 9]
    assert calls == [0, 1, 2, 2, 3]


def test_parallel_results_come_in_the_order_of_the_jobs(tmp_path):
    jobs = grid(a=[3, 1, 2], b="xy")
    assert run_jobs(dict, jobs, tmp_path / "log", processes=2).to_dict("records") == jobs
