//! Writing fixes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use noticer_change::{Edit, Error, apply_edits, decode};

use crate::sandbox::Sandbox;

type Position = (u32, u32);

fn fixed(bytes: &[u8], edits: &[(Position, Position, &str)]) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    fs::write(&file, bytes).unwrap();
    let edits: Vec<_> =
        edits.iter().map(|&(start, end, text)| Edit { start, end, text: text.into() }).collect();
    apply_edits(&file, &decode(bytes), &edits).map(|()| fs::read(&file).unwrap())
}

#[test]
fn the_mark_and_bad_bytes_stay() {
    let bytes = fixed(b"\xEF\xBB\xBF\xE9\xF0\x9F\xC3\xA9x\xFF", &[((1, 4), (1, 5), "y")]);
    assert_eq!(bytes.unwrap(), b"\xEF\xBB\xBF\xE9\xF0\x9F\xC3\xA9y\xFF");
}

#[test]
fn utf16_stays_utf16() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let encode = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let bytes = fixed(&encode("\u{FEFF}😀a\r\nb"), &[((1, 2), (1, 3), "é\n😀")]);
        assert_eq!(bytes.unwrap(), encode("\u{FEFF}😀é\r\n😀\r\nb"));
    }
}

#[test]
fn a_new_line_ends_like_the_line_that_it_is_in() {
    let edits = [((1, 2), (1, 2), "\n1"), ((2, 3), (2, 4), "2\n"), ((4, 2), (4, 2), "\n")];
    assert_eq!(fixed(b"a\r\nb\rc\nd\r\ne", &edits).unwrap(), b"a\r\n1\r\nb\r2\n\nd\r\ne\r\n");
    assert_eq!(fixed(b"a\r\nb\r\n", &[((2, 1), (3, 1), "")]).unwrap(), b"a\r\n");
}

#[test]
fn edits_that_would_do_damage_are_refused() {
    let copies_bad_byte = [((1, 1), (1, 2), "(\u{FFFD})")];
    assert!(matches!(fixed(b"\xE9", &copies_bad_byte), Err(Error::LossyEdit(_))));
    assert_eq!(fixed("\u{FFFD}".as_bytes(), &copies_bad_byte).unwrap(), "(\u{FFFD})".as_bytes());
    let overlapping = fixed(b"abc", &[((1, 1), (1, 3), ""), ((1, 2), (1, 4), "")]);
    assert!(matches!(overlapping, Err(Error::MisplacedEdit { line: 1, column: 2, .. })));
    let outside = fixed(b"a\nb", &[((1, 1), (1, 3), "")]);
    assert!(matches!(outside, Err(Error::MisplacedEdit { line: 1, column: 3, .. })));
}

#[test]
fn only_the_scanned_file_is_replaced_and_it_keeps_its_mode() {
    let folder = Sandbox::plain("printf a > file; chmod 751 file; ln -s file link");
    let (file, link) = (folder.root.join("file"), folder.root.join("link"));
    let edits = [Edit { start: (1, 1), end: (1, 2), text: "b".into() }];
    assert_eq!(apply_edits(&file, "z", &edits), Err(Error::ChangedSinceScan(file.clone())));
    assert_eq!(apply_edits(&link, "a", &edits), Err(Error::ChangedSinceScan(link)));
    apply_edits(&file, "a", &edits).unwrap();
    assert_eq!(folder.sh("cat file; ls -A"), b"bfile\nlink\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o751);
}
