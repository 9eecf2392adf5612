//! `noticer run --fix` changes the matches and not one byte more.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Output, Sandbox};

const SAFE: &str = "safe($X)";

fn fix_in(sandbox: &Sandbox, fix: &str) -> Output {
    let rule = format!(
        "rule r {{ tier mechanical severity error languages python \
         match `eval($X)` message \"Found.\" fix `{fix}` }}"
    );
    sandbox.write("../r.rules", rule).run(&["--all", "--fix", "--rules", "../r.rules"])
}

#[track_caller]
fn check(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) {
    let sandbox = Sandbox::folder();
    fix_in(sandbox.write("a.py", before), SAFE).exits(0);
    let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
    assert_eq!(shown(&sandbox.read("a.py")), shown(after.as_ref()));
}

#[test]
fn line_ends_stay() {
    check("x\r\neval(a)\r\n", "x\r\nsafe(a)\r\n");
    check("eval([a,\r\n  b])\r\n", "safe([a,\r\n  b])\r\n");
    check("x\r\neval(a)\ny\r\neval(b)", "x\r\nsafe(a)\ny\r\nsafe(b)");
}

#[test]
fn a_byte_order_mark_stays() {
    check("\u{feff}eval('é'); eval(b)\n", "\u{feff}safe('é'); safe(b)\n");
}

#[test]
fn utf_16_stays() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let encode = |text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        check(encode("\u{feff}'🙂'; eval('é')\r\n"), encode("\u{feff}'🙂'; safe('é')\r\n"));
    }
}

#[test]
fn latin_1_around_the_match_stays() {
    check(b"'caf\xe9'; eval(a)  # \xfc\n", b"'caf\xe9'; safe(a)  # \xfc\n");
}

#[test]
fn latin_1_within_the_match_leaves_the_file_alone() {
    let (sandbox, before) = (Sandbox::folder(), b"eval('caf\xe9')\n");
    assert!(fix_in(sandbox.write("a.py", before), SAFE).exits(1).stderr.contains("Left a.py"));
    assert_eq!(sandbox.read("a.py"), before);
}

#[test]
fn the_mode_stays() {
    let sandbox = Sandbox::folder();
    let path = sandbox.write("a.py", "eval(a)\n").path("a.py");
    std::fs::set_permissions(&path, Permissions::from_mode(0o750)).unwrap();
    fix_in(&sandbox, SAFE).exits(0);
    assert_eq!(sandbox.read("a.py"), b"safe(a)\n");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn fixes_that_overlap_take_turns() {
    check("eval(eval(eval(a)))\n", "safe(safe(safe(a)))\n");
}

#[test]
fn a_fix_that_would_not_parse_is_not_written() {
    let sandbox = Sandbox::folder();
    let output = fix_in(sandbox.write("a.py", "f(eval(a))\n"), "del $X").exits(1);
    assert!(output.stderr.contains("would not parse"), "{}", output.stderr);
    assert_eq!(sandbox.read("a.py"), b"f(eval(a))\n");
}
