//! Finds a module as Python would, from the folders that are likely to be on its path.

use std::sync::Arc;

use crate::modules::{
    entries, files_above, folder_of, folders_above, join, manifest, name_of, strings, under,
};
use crate::{Binding, Files, Import, Located, Sort, remember};

const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

pub fn locate(import: &Import, path: &str, files: &dyn Files) -> Located {
    let name = import.full_name(".");
    let segments: Vec<_> = name.split('.').filter(|segment| !segment.is_empty()).collect();
    let modules = import.module.split('.').filter(|segment| !segment.is_empty()).count();
    let from = |root: &str| descend(root, &segments, modules, files);
    let dots = name.len() - name.trim_start_matches('.').len();
    let found = match (dots, segments.first()) {
        (0, None) => None,
        (0, Some(top)) if STANDARD.split_ascii_whitespace().any(|known| known == *top) => None,
        (0, Some(top)) => absolute(top, path, files, &from),
        _ => folders_above(path).nth(dots - 1).and_then(from),
    };
    found.unwrap_or_default()
}

fn absolute(
    top: &str,
    path: &str,
    files: &dyn Files,
    from: &dyn Fn(&str) -> Option<Located>,
) -> Option<Located> {
    let regular = |root: &str| module_file(&join(root, top), files);
    let has_top = |root: &&String| match regular(root) {
        // `import redis` in `redis.py` means another one.
        Some(file) => file != path || is_init(path),
        None => !under(files, &join(root, top)).is_empty(),
    };
    let own = roots(path, files);
    let is_doubtful = |root: &str| is_required(top, path, files) || is_namespace(root, path, files);
    let near: Vec<_> = (own.iter().filter(|(_, root)| has_top(&root)))
        .filter(|(why, root)| *why == Root::Declared || !is_doubtful(root))
        .map(|(_, root)| root)
        .collect();
    // A regular package ends the search, while a namespace package goes on in every root.
    if let Some(root) = near.iter().find(|root| regular(root).is_some()) {
        return from(root);
    }
    near.into_iter().find_map(|root| from(root)).or_else(|| {
        let all = remember(files, "python projects", || project_roots(files));
        // A lone file in another project is a script, unless it is what that project ships.
        let is_shipped = |root: &&String| {
            regular(root).is_none_or(|file| is_init(&file) || name_of(root) == "src")
        };
        let mut found = all.iter().filter(has_top).filter(is_shipped).filter_map(|root| from(root));
        found.next().filter(|_| found.next().is_none())
    })
}

/// Follows `segments` down from a folder. The first `modules` of them are written as modules.
fn descend(root: &str, segments: &[&str], modules: usize, files: &dyn Files) -> Option<Located> {
    let mut folder = root.to_owned();
    for (at, segment) in segments.iter().enumerate() {
        let here = init_file(&folder, files);
        let next = join(&folder, segment);
        let file = module_file(&next, files);
        let is_there = file.is_some()
            || under(files, &next)
                .iter()
                .any(|path| path.ends_with(".py") || path.ends_with(".pyi"));
        let is_attribute = || here.as_ref().is_some_and(|init| binds(init, segment, files));
        let is_member = at >= modules;
        if !is_there || is_member && is_attribute() {
            // A missing module may be compiled or generated.
            let init = here.clone().filter(|_| is_member || is_attribute())?;
            return Some(Located::new(vec![init], &segments[at..]));
        }
        if let Some(file) = file.filter(|file| !is_init(file)) {
            return Some(Located::new(vec![file], &segments[at + 1..]));
        }
        folder = next;
    }
    Some(Located { paths: vec![init_file(&folder, files)?], rest: Vec::new() })
}

/// Whether a package gives this name to something other than its submodule.
fn binds(init: &str, name: &str, files: &dyn Files) -> bool {
    let mentions = files.text(init).is_some_and(|text| text.contains(name));
    let Some(tree) = mentions.then(|| files.tree(init)).flatten() else { return false };
    let is_other = |binding: &Binding| match binding.sort {
        Sort::Import(index) => {
            let import = &tree.scopes().imports[index as usize];
            let from = import.module.rsplit('.').next().unwrap_or_default();
            import.member.as_ref().is_some_and(|member| {
                member != name || from == name || !["", name_of(folder_of(init))].contains(&from)
            })
        }
        _ => true,
    };
    tree.scopes().declared_in(0, name).any(is_other)
}

fn is_init(path: &str) -> bool {
    name_of(path).starts_with("__init__.")
}

fn source(stem: &str, files: &dyn Files) -> Option<String> {
    ["py", "pyi"].iter().map(|suffix| format!("{stem}.{suffix}")).find(|path| files.exists(path))
}

fn init_file(folder: &str, files: &dyn Files) -> Option<String> {
    source(&join(folder, "__init__"), files)
}

fn module_file(stem: &str, files: &dyn Files) -> Option<String> {
    init_file(stem, files).or_else(|| source(stem, files))
}

/// Why a folder may be on the path, in the order of the search.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    /// It holds the file, which may be run as a script.
    Script,
    /// It holds the file's outermost package.
    Package,
    Declared,
    Other,
}

fn roots(path: &str, files: &dyn Files) -> Arc<Vec<(Root, String)>> {
    remember(files, ("python", folder_of(path)), || {
        let (mut roots, mut in_package) = (Vec::new(), false);
        let folders: Vec<_> = folders_above(path).collect();
        for (at, folder) in folders.iter().enumerate().rev() {
            let is_project = PROJECT_FILES.iter().any(|name| files.exists(&join(folder, name)));
            let is_package = init_file(folder, files).is_some();
            in_package = !is_project && (in_package || is_package);
            if is_project || folder.is_empty() && !is_package {
                roots.extend(
                    declared_roots(folder, files)
                        .into_iter()
                        .rev()
                        .map(|root| (Root::Declared, root)),
                );
            } else if !in_package {
                let why = match at.checked_sub(1).map(|inner| init_file(folders[inner], files)) {
                    None => Root::Script,
                    Some(Some(_)) => Root::Package,
                    Some(None) => Root::Other,
                };
                roots.push((why, (*folder).to_owned()));
            }
        }
        roots.reverse();
        roots.sort_by_key(|(why, _)| *why);
        roots
    })
}

/// A project's folder, its `src`, and what its `pyproject.toml` adds.
fn declared_roots(project: &str, files: &dyn Files) -> Vec<String> {
    let settings = manifest(files, &join(project, "pyproject.toml"));
    let tool = &settings["tool"];
    let poetry = tool["poetry"]["packages"].as_array().into_iter().flatten();
    let named = [
        &tool["setuptools"]["packages"]["find"]["where"],
        &tool["setuptools"]["package-dir"][""],
        &tool["maturin"]["python-source"],
        &tool["pytest"]["ini_options"]["pythonpath"],
    ];
    let named = named.into_iter().chain(poetry.map(|package| &package["from"])).flat_map(strings);
    named.chain([".", "src"]).map(|root| join(project, root)).collect()
}

/// The roots of every project of a monorepo. Those that tests use as data are left out.
fn project_roots(files: &dyn Files) -> Vec<String> {
    let is_data = |part: &str| ["test", "tests", "testdata", "fixtures"].contains(&part);
    let projects = files.paths().iter().filter(|path| PROJECT_FILES.contains(&name_of(path)));
    let mut roots: Vec<_> = (projects.filter(|path| !path.split('/').any(is_data)))
        .flat_map(|path| declared_roots(folder_of(path), files))
        .collect();
    roots.sort();
    roots.dedup();
    roots
}

/// Whether a project above the file depends on a distribution of this name.
fn is_required(name: &str, path: &str, files: &dyn Files) -> bool {
    let is_it = |requirement: &str| {
        let mut words =
            requirement.trim().split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        words.next().is_some_and(|word| word.replace('-', "_").eq_ignore_ascii_case(name))
    };
    let declares = |path: String| {
        let settings = manifest(files, &path);
        strings(&settings["project"]["dependencies"]).any(is_it)
            || entries(&settings["tool"]["poetry"]["dependencies"]).any(|(name, _)| is_it(name))
    };
    let lists = |path: String| files.text(&path).is_some_and(|text| text.lines().any(is_it));
    files_above(files, path, "pyproject.toml").any(declares)
        || files_above(files, path, "requirements.txt").any(lists)
}

/// Whether the file's own imports treat a folder above it as a package, though it has no `__init__.py`.
fn is_namespace(folder: &str, path: &str, files: &dyn Files) -> bool {
    let shows_it = |import: &Import| match import.module.split('.').next().unwrap_or_default() {
        "" => folder == folder_of(path),
        top => {
            folder.split('/').any(|part| part == top)
                && module_file(&join(folder, top), files).is_none()
        }
    };
    *remember(files, ("python", folder, path), || {
        files.tree(path).is_some_and(|tree| tree.scopes().imports.iter().any(shows_it))
    })
}

const STANDARD: &str = "
    __future__ __main__ _thread abc aifc annotationlib antigravity argparse array ast asynchat
    asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi
    cgitb chunk cmath cmd code codecs codeop collections colorsys compileall compression concurrent
    configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime
    dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler
    fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext
    glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect
    io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap
    marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt
    ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools
    pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile
    pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter
    runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket
    socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string
    stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib
    tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace
    traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid
    venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile
    zipimport zlib zoneinfo";
