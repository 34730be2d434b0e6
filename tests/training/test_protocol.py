from treeprune.runs.folder import read_run


def test_reproduce_selects_on_validation_and_resumes(treeprune, tmp_path, small, stand_in_corpora):
    arguments = ["reproduce", *small, "memory_size=4,6", "seeds=2", "logger=none"]
    arguments += ["hydra/launcher=basic", "parser=given", "trainer.max_epochs=1"]
    arguments += ["annotator=1", "train_share=1"]
    first = treeprune(*arguments)
    assert first.returncode == 0, first.stderr
    for heading in ("I", "II", "III", "IV", "V", "VI", "VII"):
        assert f"Table {heading}" in first.stdout
    folder = tmp_path / "runs" / "reproduce"
    assert (folder / "report" / "figure7.png").exists()

    candidates = [read_run(path) for path in folder.glob("selection/cl*")]
    finals = [read_run(path) for path in folder.glob("final/cl*")]
    assert (len(candidates), len(finals)) == (2 * 2 * 2, 2 * 3)
    for final in finals:
        t_by_size = {
            run.config["memory_size"]: run.seeds[0].validation["t"]
            for run in candidates
            if run.corpus.title == final.corpus.title and run.config["head"]["name"] == "binary"
        }
        assert len(final.seeds) == 2
        if final.config["model"]["name"] == "td_tree_lstm":
            assert t_by_size[final.config["memory_size"]] == max(t_by_size.values())

    written = {path: path.stat().st_mtime_ns for path in folder.glob("*/*/seed_*/metrics.json")}
    assert treeprune(*arguments).stdout == first.stdout
    assert {path: path.stat().st_mtime_ns for path in written} == written
