//! Each load is limited and cancelled by its own context.

use super::*;
use crate::base::context::Limits;

const FILES: [(&str, &str); 2] = [
    ("a.csv", "t,x,gear\n0,1,P\n1,2,D\n3,3,D\n"),
    ("b.csv", "t,x,gear\n0,4,P\n2,5,d\n"),
];

fn with_no_memory() -> Context {
    Context::new(Limits {
        memory: Some(1),
        ..Limits::default()
    })
}

#[test]
fn a_dataset_can_be_shared_among_threads() {
    let data = csv("t,x\n0,1\n", "");
    let data = std::sync::Arc::new(data);
    let shown = std::thread::spawn(move || show(&data, "x"));
    assert_eq!(shown.join().unwrap(), "0:1");
}

#[test]
fn files_beyond_the_memory_of_their_context_stay_on_disk() {
    let folder = folder(&FILES);
    let held = load_in(folder.path(), "*.csv", &options("")).unwrap();
    let on_disk = load(&with_no_memory(), folder.path(), "*.csv", &options("")).unwrap();

    assert!(on_disk.is_on_disk() && !held.is_on_disk());
    assert_eq!([on_disk.rows(0), on_disk.rows(1)], [3, 2]);
    assert_says(
        show_as(&on_disk, "x", ColumnKind::Real),
        &["*.csv:", "too large"],
    );

    let groups: Vec<FileGroup> = Vec::from_iter([0, 1].map(|it| on_disk.reread(&[it]).unwrap()));
    let shown: Vec<String> = groups
        .iter()
        .map(|group| show(&group.dataset, "x"))
        .collect();
    assert_eq!(shown.join(" | "), show(&held, "x"));
    assert_eq!(groups[1].sources, [1]);
    assert_eq!(trace_names(&groups[1].dataset), ["b"]);

    // The second file has only `d`, but `D` is no slip, since the first has it.
    let drives = groups[1]
        .dataset
        .column(&column("gear"), Reading::Word("D".into()));
    assert_eq!(drives.unwrap().values(0), [0.0, 0.0]);
}

#[test]
fn a_cancelled_read_fails_and_leaves_nothing_behind() {
    let folder = folder(&FILES);
    let context = Context::default();
    let data = load(&context, folder.path(), "a.csv", &options("")).unwrap();
    let drive = Reading::Word("D".into());

    context.cancel();
    assert_says(
        load(&context, folder.path(), "a.csv", &options("")),
        &["cancelled"],
    );
    assert_says(data.column(&column("gear"), drive.clone()), &["cancelled"]);
    assert!(load_in(folder.path(), "a.csv", &options("")).is_ok());

    context.resume();
    assert_eq!(
        data.column(&column("gear"), drive).unwrap().values(0),
        [0.0, 1.0, 1.0]
    );
}
