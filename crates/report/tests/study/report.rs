use crate::{reachmap, read};
use std::fs;

#[test]
fn a_report_has_the_plots_that_its_dataset_has_data_for() {
    let all = "draft shares spread tile-pairs worth";
    for (rules, plots) in [
        ("--pool 1-9 --hand 4 --targets 1-100", all),
        ("--pool 1-9 --hand 4 --targets 1-100 --keep counts", "shares spread tile-pairs worth"),
        ("--pool 1-9 --hand 4 --targets 1-100 --keep summary", "shares spread"),
        ("--pool 1-9 --hand 4 --targets 24", "draft spread tile-pairs worth"),
        ("--pool 1-300 --hand 1 --targets 1-2000", "draft shares spread worth"),
        ("--pool 1-5 --hand 2 --targets -9..9 --numbers integer", all),
        ("--pool 1-5 --hand 2 --targets 999999999999999990-1000000000000000000", all),
        ("--pool 2,0,1,9 --hand 4 --targets 0-20 --numbers whole --order fixed", "shares"),
    ] {
        let dir = tempfile::tempdir().unwrap();
        reachmap(dir.path(), &format!("enumerate {rules} --out set"), 0);
        reachmap(dir.path(), "report set", 0);
        let files = fs::read_dir(dir.path().join("set/report")).unwrap();
        let mut drawn: Vec<_> = files
            .filter_map(|file| Some(file.unwrap().file_name().to_str()?.strip_suffix(".svg")?.to_owned()))
            .collect();
        drawn.sort();
        assert_eq!(drawn.join(" "), plots, "{rules}");
        assert_eq!(read(dir.path(), "set/report.html").matches("<svg").count(), drawn.len());
        assert!(dir.path().join("set/tables/targets.parquet").exists());
        reachmap(dir.path(), &format!("enumerate {rules} --out set"), 0);
    }
}

#[test]
fn a_folder_without_a_dataset_is_refused_and_left_empty() {
    let dir = tempfile::tempdir().unwrap();
    reachmap(dir.path(), "report .", 2);
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}
