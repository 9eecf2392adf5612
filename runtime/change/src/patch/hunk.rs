//! Finds hunks in the file that they produced, and takes them back out. This works on bytes, so
//! that the file's encoding does not matter.

pub(super) struct Hunk<'a> {
    /// How many lines of the new file come before it.
    pub start: usize,
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub role: Role,
    /// With its line end, if it has one.
    pub text: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Context,
    Removed,
    Added,
}

/// The file as it was before the hunks, or the number of a line that contradicts them.
pub(super) fn undo(hunks: &[Hunk], file: &[u8]) -> Result<Vec<u8>, usize> {
    let lines: Vec<_> = file.split_inclusive(|&byte| byte == b'\n').collect();
    let mut before = Vec::with_capacity(lines.len());
    let mut next = 0;
    for hunk in hunks {
        let start = hunk.locate(&lines, next)?;
        before.extend(&lines[next..start]);
        next = start;
        for line in &hunk.lines {
            match line.role {
                Role::Context => before.push(lines[next]),
                Role::Removed => before.push(line.text),
                Role::Added => {}
            }
            next += usize::from(line.role != Role::Removed);
        }
    }
    before.extend(&lines[next..]);
    Ok(before.concat())
}

impl Hunk<'_> {
    /// The number of its first line in the new file.
    pub fn line(&self) -> usize {
        self.start + 1
    }

    pub fn next_line(&self) -> usize {
        self.line() + self.result().count()
    }

    pub fn is_all(&self, role: Role) -> bool {
        self.lines.iter().all(|line| line.role == role)
    }

    fn result(&self) -> impl Iterator<Item = &[u8]> {
        self.lines.iter().filter(|line| line.role != Role::Removed).map(|line| line.text)
    }

    /// Where it starts, at `earliest` or later. Like `git apply`, this lets a hunk lie at an offset,
    /// as it does when a pull request's patch meets its merge commit.
    fn locate(&self, file: &[&[u8]], earliest: usize) -> Result<usize, usize> {
        let result: Vec<_> = self.result().collect();
        let agreeing = |start: usize| {
            let pairs = result.iter().zip(file.iter().skip(start));
            pairs.take_while(|(expected, found)| is_same_line(expected, found)).count()
        };
        let is_context = |line: Option<&Line>| line.is_some_and(|line| line.role == Role::Context);
        let (leads, trails) = (is_context(self.lines.first()), is_context(self.lines.last()));
        let fits = |&start: &usize| {
            // Context on one side only means the file's edge, and no context means no evidence.
            let is_anchored = match (leads, trails) {
                (true, true) => true,
                (true, false) => start + result.len() == file.len(),
                (false, _) => start == self.start,
            };
            (earliest..=file.len()).contains(&start)
                && is_anchored
                && agreeing(start) == result.len()
        };
        let stated = self.start.min(file.len());
        (0..=file.len())
            .flat_map(|distance| [Some(stated + distance), stated.checked_sub(distance)])
            .flatten()
            .find(fits)
            .ok_or_else(|| self.line() + agreeing(self.start))
    }
}

/// A checkout may have CRLF where the patch has LF, or the reverse.
fn is_same_line(left: &[u8], right: &[u8]) -> bool {
    left.ends_with(b"\n") == right.ends_with(b"\n") && without_end(left) == without_end(right)
}

pub(super) fn without_end(line: &[u8]) -> &[u8] {
    let length = line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
    &line[..length]
}
