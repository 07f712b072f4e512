//! How rows flow: order, threads, several files, pipes and live input.

use std::{
    fs,
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use super::*;

/// Returns several chunks of rows, each of two lines, whose second line looks like a row of its own.
fn long_text(rows: usize) -> String {
    (0..rows).fold("x,note\r\n".to_owned(), |text, row| {
        text + &format!("{row},\"a \"\"b\"\"\r\n7,and some more text\"\r\n")
    })
}

#[test]
fn batches_do_not_depend_on_the_threads() {
    let table = open(long_text(60_000));
    let batches = |threads| {
        let mut seen = Vec::new();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let map =
            |batch: Batch| Ok::<_, ReadError>((batch.lines().to_vec(), batch.numbers(0).to_vec()));
        let keep = |batch| {
            seen.push(batch);
            Ok(())
        };
        pool.install(|| table.read(&[Request::number("x")], map, keep)).unwrap();
        seen
    };
    let serial = batches(1);
    assert!(serial.len() > 2 && serial == batches(2) && serial == batches(5));
    let rows =
        serial.iter().flat_map(|(lines, values)| lines.iter().copied().zip(values.iter().copied()));
    assert!(rows.eq((0..60_000).map(|row| (2 + 2 * row, row as f64))));
}

#[test]
fn the_first_error_wins_and_the_rows_before_it_arrive() {
    let outcome = read_all(long_text(60_000) + "oops,a\r\n");
    assert_mentions(&outcome.message(), &["line 120002, column \"x\""]);
    assert_eq!(outcome.rows.len(), 60_000);
    let outcome = read_all(
        long_text(60_000).replace("\n30000,", "\nfirst,").replace("\n50000,", "\nsecond,"),
    );
    assert_mentions(&outcome.message(), &["line 60002", "first"]);
    assert_eq!(outcome.rows.len(), 30_000);
}

#[test]
fn a_small_table_stays_on_the_calling_thread() {
    let caller = std::thread::current().id();
    let map = |_| Ok::<_, ReadError>(std::thread::current().id());
    let check = |thread| {
        assert_eq!(thread, caller);
        Ok(())
    };
    open(long_text(500)).read(&[], map, check).unwrap();
}

#[test]
fn several_files_may_differ_in_all_but_their_meaning() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.csv", b"x,y\n1.5,\n".to_vec()),
        ("b.bin", gzip("Y;more;X\r\n4;a;3,5\r\n")),
        ("c.csv", b"x,z\n1,2\n".to_vec()),
    ];
    let paths = files.each_ref().map(|(name, bytes)| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    });
    let reports = Arc::new(Mutex::new(Vec::new()));
    let shared = Arc::clone(&reports);
    let progress =
        Some(Progress::new(move |done, total| shared.lock().unwrap().push((done, total))));
    let table = Table::open(&paths[..2], &Options { progress, ..Options::default() }).unwrap();
    assert_eq!(table.column("y").unwrap().kind, Kind::Number);
    assert_eq!(
        read(&table, &every_variable(&table)).rows(),
        [numbers(&[1.5, f64::NAN]), numbers(&[3.5, 4.0])]
    );
    let (first, total) = (files[0].1.len() as u64, (files[0].1.len() + files[1].1.len()) as u64);
    assert_eq!(*reports.lock().unwrap(), [(first, Some(total)), (total, Some(total))]);

    let outcome = read(&Table::open(&paths, &Options::default()).unwrap(), &[Request::number("y")]);
    assert_mentions(&outcome.message(), &["c.csv: has no column \"y\""]);
    assert!(outcome.rows.is_empty());
}

#[test]
fn a_pipe_is_read_once_unless_it_is_spooled() {
    let requests = [Request::number("x")];
    let once = Table::from_reader("data", &b"x,y\n1,2"[..], &Options::default()).unwrap();
    assert_eq!(read(&once, &requests).column(), [Number(1.0)]);
    assert_mentions(&read(&once, &requests).message(), &["only once"]);
    let spooled = open("x,y\n1,2");
    assert!(spooled.is_repeatable() && !once.is_repeatable());
    assert_eq!(read(&spooled, &requests).column(), read(&spooled, &requests).column());
}

#[test]
fn a_live_pipe_gives_each_row_before_the_next_is_written() {
    for ending in ["\n", "\r\n", "\r"] {
        let (reader, mut writer) = io::pipe().unwrap();
        write!(writer, "x,y{ending}0,1{ending}").unwrap();
        let table = Table::from_reader(
            "data",
            reader,
            &Options { access: Access::Live, ..Options::default() },
        )
        .unwrap();
        let (mut outcome, mut written, mut idles_at_end) = (Outcome::default(), 1, 0);
        let consume = |event| {
            match event {
                Event::Rows(batch) => outcome.add(&batch),
                Event::Idle if outcome.rows.len() == 4 => idles_at_end += 1,
                Event::Idle if outcome.rows.len() == written => {
                    write!(writer, "{written}.5,1{ending}").unwrap();
                    written += 1;
                }
                Event::Idle => {}
            }
            Ok::<_, ReadError>(if idles_at_end == 2 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        };
        table.follow(&[Request::number("x")], consume).unwrap();
        assert_eq!(outcome.lines, [2, 3, 4, 5]);
        assert_eq!(outcome.column(), numbers(&[0.0, 1.5, 2.5, 3.5]));
    }
}

#[test]
fn following_delivers_the_rows_before_a_bad_one() {
    let mut outcome = Outcome::default();
    let result = open("x,y\n1,2\n3,4\nbad,6\n7,8\n").follow(&[Request::number("x")], |event| {
        if let Event::Rows(batch) = event {
            outcome.add(&batch);
        }
        Ok::<_, ReadError>(ControlFlow::Continue(()))
    });
    assert_eq!(result.unwrap_err().place().position, Some(Position::Line(4)));
    assert_eq!(outcome.column(), numbers(&[1.0, 3.0]));
}
